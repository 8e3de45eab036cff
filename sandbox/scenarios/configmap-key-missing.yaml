# The ConfigMap lacks the key.
# until: app waiting CreateContainerConfigError
# until: Warning Failed
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {colour: blue}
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
            configMapKeyRef: {name: settings, key: color}
