# The container has crashed once, after it was ready.
# until: app running
# until: app restarts 1
# until: condition Ready True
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
        sandbox.landfall.dev/app: '{exit: 1, after: 4s, log: out of workers}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo out of workers; sleep 4; exit 1']
