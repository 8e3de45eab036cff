# The Secret lacks the key.
# until: app waiting CreateContainerConfigError
# until: Warning Failed
apiVersion: v1
kind: Secret
metadata: {name: database}
stringData: {user: shop}
---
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
        env:
        - name: SETTING
          valueFrom:
            secretKeyRef: {name: database, key: password}
