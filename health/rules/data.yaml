- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  suspended: metadata.annotations['cnpg.io/hibernation'] == 'on' || metadata.annotations['cnpg.io/reconciliationLoop'] == 'disabled'
# Yellow means that every primary shard serves, and some replicas do not yet.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  inProgress: >-
    status.phase in ['ApplyingChanges', 'MigratingData'] ||
    status.phase == 'Ready' && status.health != 'red' && status.availableNodes < size(spec.nodeSets.map(s, lists.range(s.?count.orValue(0))).flatten())
  degraded: status.phase in ['Invalid', 'Stalled'] || status.health == 'red'
  message: "'phase ' + status.phase + ', health ' + status.?health.orValue('unknown') + ', ' + string(status.?availableNodes.orValue(0)) + ' nodes available'"
- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  suspended: metadata.labels['rabbitmq.com/pauseReconciliation'] == 'true'
  degraded: "'ReconcileSuccess' in unmet && conditions.ReconcileSuccess.reason != 'Initializing'"
  current: "['AllReplicasReady', 'ClusterAvailable'].all(t, t in met) && !('ReconcileSuccess' in unmet)"
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  current: has(status.nodeIds) || spec.replicas == 0
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  suspended: "'ReconciliationPaused' in met || status.connectorStatus.connector.state in ['PAUSED', 'STOPPED']"
  degraded: status.connectorStatus.connector.state == 'FAILED' || status.connectorStatus.tasks.exists(t, t.state == 'FAILED')
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  degraded: status.ceph.health in ['HEALTH_ERR', 'HEALTH_WARN']
  message: "'Ceph reports ' + status.ceph.health"
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot, VolumeSnapshotContent
  degraded: has(status.error) && !status.?readyToUse.orValue(false)
  current: status.readyToUse
  message: status.error.message
# A tenant's state is a sentence. Only one of them means that it serves, and a few that it is on its way.
- apiVersion: minio.min.io/v2
  kind: Tenant
  inProgress: status.?currentState.orValue('') == '' || status.currentState.matches('^(Provisioning|Waiting|Updating|Restarting|Decommissioning)')
  degraded: status.currentState != 'Initialized' || status.healthStatus == 'red'
  current: "true"
  message: status.currentState
# A suspended job has no job manager, which its status calls missing.
- apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment, FlinkSessionJob
  suspended: spec.job.state == 'suspended' && (status.lifecycleState == 'SUSPENDED' || status.jobStatus.state == 'SUSPENDED')
