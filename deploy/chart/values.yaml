# Build it with deploy/Containerfile, and push it to a registry that your cluster can reach.
image: landfall:latest
imagePullSecrets: []

# One of them leads; the others stand by.
replicas: 1

# A further controller for each name serves the resources with the label landfall.dev/shard=NAME.
shards: []

# Loopback and link-local ranges that sources and kubeconfigs may reach.
allowSourceCIDRs: []
allowCrossNamespaceRefs: false

notify:
  # A Secret whose key "url" is the webhook to post changes of health to.
  secretName: ""
  # generic or slack
  format: generic

# What the controller may watch on behalf of tenants. Narrow it to the API groups that you deploy.
watchedAPIGroups: ["*"]

# The limit has room for four renderings that each run into their own limit of 512 MiB.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 3Gi}
