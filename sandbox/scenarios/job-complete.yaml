# The Job succeeds, and its sidecar is stopped.
# until: condition Complete True
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    metadata:
      annotations:
        sandbox.landfall.dev/app: '{exit: 0, log: schema is current}'
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: Never
      initContainers:
      - name: proxy
        image: localhost:5000/box:1
        restartPolicy: Always
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo schema is current; exit 0']
