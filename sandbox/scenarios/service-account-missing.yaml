# The service account does not exist.
# until: Warning FailedCreate
# until: condition ReplicaFailure True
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
      serviceAccountName: shop
      containers:
      - name: app
        image: localhost:5000/box:1
