apiVersion: landfall.dev/v1alpha1
kind: ReleaseSet
metadata:
  name: regions
spec:
  serviceAccountName: deployer
  inputs:
    - {name: north, currency: SEK}
    - {name: south, currency: EUR}
  template:
    spec:
      serviceAccountName: deployer
      dependsOn: [{name: greeter}]
      source:
        inline: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: "region-${input.name}"}
          data: {currency: "${input.currency}"}
