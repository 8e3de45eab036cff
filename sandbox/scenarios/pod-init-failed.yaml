# The init container of a pod that never restarts fails.
# until: phase Failed
# until: condition PodReadyToStartContainers False
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations:
    sandbox.landfall.dev/setup: '{exit: 3, log: cannot reach the database}'
spec:
  terminationGracePeriodSeconds: 1
  restartPolicy: Never
  initContainers:
  - name: setup
    image: localhost:5000/box:1
    command: [sh, -c, 'echo cannot reach the database; exit 3']
  containers:
  - name: app
    image: localhost:5000/box:1
