# The namespace refuses privileged pods.
# until: Warning FailedCreate
# until: condition ReplicaFailure True
apiVersion: v1
kind: Namespace
metadata:
  labels: {pod-security.kubernetes.io/enforce: baseline}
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
        securityContext: {privileged: true}
