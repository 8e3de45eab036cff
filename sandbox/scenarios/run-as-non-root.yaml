# The image runs as root, which the pod forbids.
# until: app waiting CreateContainerConfigError
# until: Warning Failed
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        sandbox.landfall.dev/app: '{root: true}'
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true}
      containers:
      - name: app
        image: localhost:5000/box:1
