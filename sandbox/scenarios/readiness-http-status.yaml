# The readiness probe gets a 404.
# until: Warning Unhealthy
# until: app running
# until: statuscode: 404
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
        sandbox.landfall.dev/app: '{fail: readiness, status: 404}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'trap exit TERM; httpd -p 8080; sleep 1000000 & wait']
        readinessProbe:
          httpGet: {path: /healthz, port: 8080}
          periodSeconds: 1
          failureThreshold: 2
          initialDelaySeconds: 3
