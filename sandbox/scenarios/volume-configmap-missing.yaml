# A volume's ConfigMap does not exist.
# until: Warning FailedMount
# until: app waiting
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
        configMap: {name: settings}
