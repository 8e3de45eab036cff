# The container asks for user 0 and forbids root.
# until: app waiting CreateContainerConfigError
# until: Warning Failed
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
        securityContext: {runAsNonRoot: true, runAsUser: 0}
