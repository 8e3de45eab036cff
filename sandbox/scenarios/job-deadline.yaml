# The Job outlasts its deadline.
# until: condition Failed True DeadlineExceeded
# until: Warning DeadlineExceeded
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  activeDeadlineSeconds: 6
  template:
    metadata:
      annotations:
        sandbox.landfall.dev/app: '{after: 1h}'
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
      - name: app
        image: localhost:5000/box:1
