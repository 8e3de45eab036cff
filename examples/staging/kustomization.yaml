namePrefix: staging-
resources:
  - worker.yaml
configMapGenerator:
  - name: worker
    literals: [QUEUE=orders]
