# An init container fails at every start.
# until: setup waiting CrashLoopBackOff
# until: setup restarts 2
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
        sandbox.landfall.dev/setup: '{exit: 3, log: cannot reach the database}'
    spec:
      terminationGracePeriodSeconds: 1
      initContainers:
      - name: setup
        image: localhost:5000/box:1
        command: [sh, -c, 'echo cannot reach the database; exit 3']
      containers:
      - name: app
        image: localhost:5000/box:1
