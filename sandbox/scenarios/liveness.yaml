# The liveness probe fails, so the kubelet kills the container.
# until: app waiting CrashLoopBackOff
# until: app restarts 2
# until: Warning BackOff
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
        sandbox.landfall.dev/app: '{fail: liveness}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        livenessProbe:
          tcpSocket: {port: 8080}
          periodSeconds: 1
          failureThreshold: 2
