# Kinds that are configuration: no controller reports on them, so there is nothing to wait for.
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig
  degraded: status.?bindings.orValue([]).exists(b, b.?conditions.orValue([]).exists(c, c.type == 'Accepted' && c.status == 'False'))
  current: "true"
- apiVersion: argoproj.io/v1alpha1
  kind: AppProject, AnalysisTemplate, ClusterAnalysisTemplate, WorkflowTemplate, ClusterWorkflowTemplate
  current: "true"
- apiVersion: gateway.networking.k8s.io/v1
  kind: ReferenceGrant
  current: "true"
- apiVersion: apiextensions.crossplane.io/v1
  kind: Composition, CompositionRevision, EnvironmentConfig
  current: "true"
- apiVersion: "*.crossplane.io/v1"
  kind: &providerSettings ProviderConfig, ClusterProviderConfig, ProviderConfigUsage, DeploymentRuntimeConfig, ControllerConfig, ImageConfig
  current: "true"
- apiVersion: "*.upbound.io/v1"
  kind: *providerSettings
  current: "true"
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kind: Alert, Provider
  suspended: spec.suspend
  current: "true"
- apiVersion: flagger.app/v1beta1
  kind: MetricTemplate, AlertProvider
  current: "true"
- apiVersion: keda.sh/v1alpha1
  kind: TriggerAuthentication, ClusterTriggerAuthentication
  current: "true"
- apiVersion: generators.external-secrets.io/v1alpha1
  current: "true"
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotClass
  current: "true"
- apiVersion: projectcontour.io/v1
  kind: TLSCertificateDelegation
  current: "true"
- apiVersion: kyverno.io/v2
  kind: PolicyException
  current: "true"
- apiVersion: postgresql.cnpg.io/v1
  kind: ImageCatalog, ClusterImageCatalog, ScheduledBackup, Pooler
  suspended: spec.suspend
  current: "true"
- apiVersion: "*.cluster.x-k8s.io/v1beta1"
  kind: KubeadmConfigTemplate, KubeadmControlPlaneTemplate, AWSMachineTemplate, AzureMachineTemplate, GCPMachineTemplate, VSphereMachineTemplate, DockerMachineTemplate
  current: "true"
- apiVersion: traefik.io/v1alpha1
  current: "true"
- apiVersion: opentelemetry.io/v1alpha1
  kind: Instrumentation
  current: "true"
