# The quota allows no pod.
# until: Warning FailedCreate
# until: condition ReplicaFailure True
# until: exceeded quota
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {pods: 0}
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
