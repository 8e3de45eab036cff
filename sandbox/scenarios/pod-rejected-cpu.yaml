# The pod bypasses the scheduler and does not fit its node.
# until: phase Failed
# until: Warning OutOfcpu
apiVersion: v1
kind: Pod
metadata:
  name: task
spec:
  terminationGracePeriodSeconds: 1
  nodeName: node-0
  containers:
  - name: app
    image: localhost:5000/box:1
    resources: {requests: {cpu: 1000}}
