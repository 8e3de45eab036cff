- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  suspended: spec.?paused.orValue(false) || size(status.?pauseConditions.orValue([])) > 0
  # With a workloadRef the fix comes in another object, so an abort may be left over.
  failed: status.?abort.orValue(false) && !has(spec.workloadRef) || 'InvalidSpec' in met
  degraded: status.?abort.orValue(false) || status.phase == 'Degraded'
  message: status.message
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  suspended: spec.suspend
  failed: status.phase in ['Failed', 'Error']
  current: status.phase == 'Succeeded'
  message: status.message
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  suspended: spec.suspend
  degraded: "'SpecError' in met || 'SubmissionError' in met"
  current: "true"
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  suspended: status.health.status == 'Suspended'
  inProgress: status.operationState.phase == 'Running'
  degraded: status.health.status in ['Degraded', 'Missing'] || status.operationState.phase in ['Failed', 'Error'] || conditions.exists(t, t.endsWith('Error'))
  current: status.health.status == 'Healthy'
# An OCI repository is only an address, and is never reconciled.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  suspended: spec.suspend
  failed: "'Stalled' in met"
  degraded: "'FetchFailed' in met || 'Ready' in unmet && conditions.Ready.reason != 'Progressing'"
  current: spec.?type.orValue('') == 'oci' || 'Ready' in met && !('Reconciling' in met)
# A canary stays Failed until Flagger has noticed the fix to its target, which is another object.
- apiVersion: flagger.app/v1beta1
  kind: Canary
  suspended: spec.suspend
  degraded: status.phase == 'Failed'
  current: status.phase in ['Initialized', 'Succeeded']
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  degraded: >-
    ['CatalogSourcesUnhealthy', 'ResolutionFailed', 'InstallPlanFailed', 'BundleUnpackFailed'].exists(t, t in met) || status.state == 'UpgradeFailed'
  # An upgrade that awaits approval leaves the installed version running.
  current: >-
    status.state == 'AtLatestKnown' || has(status.installedCSV) && conditions.InstallPlanPending.reason == 'RequiresApproval'
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  degraded: size(met) > 0
  current: has(status.namespaces) || has(status.lastUpdated)
- apiVersion: serving.knative.dev/v1
  kind: Revision
  # Active is false whenever it has scaled to zero.
  degraded: "'Ready' in unmet"
  current: "'Ready' in met"
# Its phase is the result of a check on a commit, and not the state of the object.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: CommitStatus
  degraded: "'Ready' in unmet"
  current: "'Ready' in met"
# A branch has arrived once the commit that is proposed for it is the active one.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  degraded: "'Ready' in unmet"
  current: "'Ready' in met && status.active.dry.sha != '' && status.active.dry.sha == status.proposed.dry.sha"
