# The postStart hook fails.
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
        sandbox.landfall.dev/app: '{fail: postStart, output: cannot register}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        lifecycle:
          postStart:
            exec: {command: [sh, -c, 'sleep 1; echo cannot register; exit 1']}
