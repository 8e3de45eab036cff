# The image is not on the node and may not be pulled.
# until: app waiting ErrImageNeverPull
# until: Error: ErrImageNeverPull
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
        image: localhost:5000/box:absent
        imagePullPolicy: Never
