# The registry lacks an init container's image.
# until: setup waiting ImagePullBackOff
# until: Error: ImagePullBackOff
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
      initContainers:
      - name: setup
        image: localhost:5000/missing:v2
      containers:
      - name: app
        image: localhost:5000/box:1
