# The registry answers 503.
# until: app waiting ErrImagePull
# until: Error: ErrImagePull
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations: {sandbox.landfall.dev/backoff: 10s}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/flaky/outage:1
