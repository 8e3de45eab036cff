# A bare pod exits with an error.
# until: phase Failed
# until: condition PodReadyToStartContainers False
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations:
    sandbox.landfall.dev/app: '{exit: 3, log: cannot reach the database}'
spec:
  terminationGracePeriodSeconds: 1
  restartPolicy: Never
  containers:
  - name: app
    image: localhost:5000/box:1
    command: [sh, -c, 'echo cannot reach the database; exit 3']
