# Nothing is wrong.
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
        sandbox.landfall.dev/app: '{log: listening}'
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo listening; trap exit TERM; sleep 1000000 & wait']
