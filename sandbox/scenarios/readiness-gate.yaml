# No controller sets the condition that the pod waits for.
# until: ReadinessGatesNotReady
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
        sandbox.landfall.dev/app: '{}'
    spec:
      terminationGracePeriodSeconds: 1
      readinessGates: [{conditionType: example.com/registered}]
      containers:
      - name: app
        image: localhost:5000/box:1
