# The command of a pod that never restarts does not exist.
# until: phase Failed
# until: condition PodReadyToStartContainers False
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations:
    sandbox.landfall.dev/app: '{startError: /app/server}'
spec:
  terminationGracePeriodSeconds: 1
  restartPolicy: Never
  containers:
  - name: app
    image: localhost:5000/box:1
    command: [/app/server]
