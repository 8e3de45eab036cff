# Nothing listens on the readiness probe's port.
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
        sandbox.landfall.dev/app: '{fail: readiness}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        readinessProbe:
          tcpSocket: {port: 8080}
          periodSeconds: 1
          failureThreshold: 2
