# A volume names a key that its Secret lacks.
# until: Warning FailedMount
# until: app waiting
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
        volumeMounts: [{name: data, mountPath: /data}]
      volumes:
      - name: data
        secret:
          secretName: database
          items: [{key: password, path: password}]
