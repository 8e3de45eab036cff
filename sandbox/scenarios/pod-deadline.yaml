# A bare pod outlasts its deadline.
# until: phase Failed
# until: condition PodReadyToStartContainers False
# until: app terminated
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations:
    sandbox.landfall.dev/app: '{}'
spec:
  terminationGracePeriodSeconds: 1
  activeDeadlineSeconds: 6
  containers:
  - name: app
    image: localhost:5000/box:1
