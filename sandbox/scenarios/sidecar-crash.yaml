# A sidecar crashes while the main container runs.
# until: proxy waiting CrashLoopBackOff
# until: proxy restarts 2
# until: Warning BackOff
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
        sandbox.landfall.dev/proxy: '{exit: 2, after: 3s, log: no upstream}'
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
      - name: proxy
        image: localhost:5000/box:1
        restartPolicy: Always
        command: [sh, -c, 'echo no upstream; sleep 3; exit 2']
      containers:
      - name: app
        image: localhost:5000/box:1
