# The container asks for more than the namespace allows.
# until: Warning FailedCreate
# until: condition ReplicaFailure True
apiVersion: v1
kind: LimitRange
metadata: {name: team}
spec:
  limits: [{type: Container, max: {memory: 64Mi}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        resources: {limits: {memory: 1Gi}}
