# The startup probe never passes.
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
        sandbox.landfall.dev/app: '{fail: startup}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        startupProbe:
          tcpSocket: {port: 8080}
          periodSeconds: 1
          failureThreshold: 2
