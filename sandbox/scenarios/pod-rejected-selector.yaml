# The pod bypasses the scheduler and does not match its node.
# until: phase Failed
# until: Warning NodeAffinity
apiVersion: v1
kind: Pod
metadata:
  name: task
spec:
  terminationGracePeriodSeconds: 1
  nodeName: node-0
  nodeSelector: {pool: gpu}
  containers:
  - name: app
    image: localhost:5000/box:1
