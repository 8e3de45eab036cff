# No node has enough CPU.
# until: Warning FailedScheduling
# until: condition PodScheduled False
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: app
        image: localhost:5000/box:1
        resources: {requests: {cpu: 1000}}
