- apiVersion: pkg.crossplane.io/v1
  kind: Provider, Function, Configuration
  inProgress: "!('Installed' in met) && conditions.?Installed.?reason.orValue('') != 'InactivePackageRevision'"
  degraded: "'Healthy' in unmet || 'Installed' in unmet"
  current: "'Healthy' in met"
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: "'Established' in met && !('Offered' in unmet)"
# Synced says only that the provider could talk to the cloud. Ready is the evidence.
- apiVersion: "*.crossplane.io/v1"
  suspended: &paused metadata.annotations['crossplane.io/paused'] == 'true' || conditions.Synced.reason == 'ReconcilePaused'
  inProgress: &unready "'Synced' in met && !('Ready' in conditions) && !('Healthy' in conditions)"
  degraded: &unsynced "'Synced' in unmet || 'LastAsyncOperation' in unmet"
- apiVersion: "*.upbound.io/v1"
  suspended: *paused
  inProgress: *unready
  degraded: *unsynced
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  degraded: status.?currentHealthy.orValue(0) < status.expectedMachines || 'RemediationAllowed' in unmet
  current: "'RemediationAllowed' in met || has(status.expectedMachines)"
  message: "string(status.?currentHealthy.orValue(0)) + ' of ' + string(status.expectedMachines) + ' machines healthy'"
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  degraded: "['Launched', 'Registered', 'Initialized', 'Ready'].exists(t, t in unmet)"
  current: "'Ready' in met"
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject, ScaledJob
  suspended: "'Paused' in met"
  # Active is false whenever there is no load.
  degraded: "'Ready' in unmet || 'Fallback' in met"
  current: "'Ready' in met"
  message: "'Fallback' in met ? conditions.Fallback.message : conditions.Ready.message"
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  suspended: status.printableStatus in ['Stopped', 'Paused'] && (spec.?running.orValue(true) == false || spec.?runStrategy.orValue('') in ['Halted', 'Manual'] || 'Paused' in met)
  degraded: "'Failure' in met || status.printableStatus.matches('Err|BackOff')"
  current: status.?ready.orValue(false) || 'Ready' in met
- apiVersion: kyverno.io/v1
  kind: ClusterPolicy, Policy
  degraded: "'Ready' in unmet"
  current: "'Ready' in met || status.ready"
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: "'Denied' in met || 'InvalidRequest' in met || conditions.Ready.reason in ['Failed', 'Denied']"
  current: "'Ready' in met"
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  degraded: "'Synced' in unmet"
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret, PushSecret, SecretStore, ClusterSecretStore
  degraded: "'Ready' in unmet"
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus, PrometheusAgent, Alertmanager, ThanosRuler
  suspended: spec.paused
  # Available is "Degraded" while only some pods are ready, as in every rollout.
  inProgress: conditions.Available.status == 'Degraded' && !('Reconciled' in unmet)
  degraded: "'Reconciled' in unmet || 'Available' in unmet"
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: >-
    spec.?mode.orValue('') == 'sidecar' ||
    cel.bind(counts, status.scale.statusReplicas.split('/'), size(counts) == 2 && counts[0] == counts[1])
# Before it had conditions, this operator wrote a hash once it had synchronised.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: GrafanaDashboard, GrafanaDatasource, GrafanaFolder
  degraded: size(unmet) > 0 || status.?NoMatchingInstances.orValue(false) || status.?lastMessage.orValue('') != ''
  current: size(met) > 0 || has(status.hash)
# Each stage of a reconciliation reports its own success.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  degraded: status.stageStatus == 'failed'
  current: status.stage == 'complete' && status.stageStatus == 'success'
  message: status.lastMessage
# A policy that has been placed on no cluster has nothing to comply with, and never gets a verdict.
- apiVersion: policy.open-cluster-management.io/v1
  kind: Policy
  degraded: status.compliant == 'NonCompliant'
  current: >-
    status.compliant == 'Compliant' ||
    !has(status.compliant) && !has(status.status) && has(status.placement) && status.placement.all(p, !has(p.decisions))
