# The pull secret does not exist.
# until: app waiting ImagePullBackOff
# until: Error: ImagePullBackOff
# until: FailedToRetrieveImagePullSecret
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
      imagePullSecrets: [{name: registry}]
      containers:
      - name: app
        image: localhost:5000/private/web:1
