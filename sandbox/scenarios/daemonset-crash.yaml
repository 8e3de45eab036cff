# The pod of a DaemonSet crashes.
# until: app waiting CrashLoopBackOff
# until: app restarts 2
# until: Warning BackOff
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        sandbox.landfall.dev/app: '{exit: 3, log: cannot reach the database}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo cannot reach the database; exit 3']
