apiVersion: landfall.dev/v1alpha1
kind: Monitor
metadata:
  name: greeter
spec:
  serviceAccountName: deployer
  helmRelease: greeter
