apiVersion: landfall.dev/v1alpha1
kind: Release
metadata:
  name: greeter
spec:
  serviceAccountName: deployer
  substitute: {GREETING: hello}
  source:
    inline: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: greeter}
      data: {greeting: "${GREETING}"}
