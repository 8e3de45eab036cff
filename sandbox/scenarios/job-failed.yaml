# Every pod of the Job fails.
# until: condition Failed True
# until: Warning BackoffLimitExceeded
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 1
  template:
    metadata:
      annotations:
        sandbox.landfall.dev/app: '{exit: 3, log: cannot reach the database}'
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo cannot reach the database; exit 3']
