# The readiness command fails.
# until: Warning Unhealthy
# until: app running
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
        sandbox.landfall.dev/app: '{fail: readiness, output: cache is cold}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        readinessProbe:
          exec: {command: [sh, -c, 'echo cache is cold; exit 1']}
          periodSeconds: 1
          failureThreshold: 2
