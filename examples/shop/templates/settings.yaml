apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  GREETING: {{ quote .Values.greeting }}
