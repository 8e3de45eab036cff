# A StatefulSet cannot create pods, and only an Event says so.
# until: Warning FailedCreate
apiVersion: apps/v1
kind: StatefulSet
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
