---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releases.landfall.dev
spec:
  group: landfall.dev
  names:
    categories:
    - landfall
    kind: Release
    listKind: ReleaseList
    plural: releases
    singular: release
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: integer
    - jsonPath: .status.healthy
      name: Healthy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.cause
      name: Cause
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Release deploys a source, and keeps it healthy.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ReleaseSpec says what to deploy, and how.
            properties:
              allowDelete:
                description: AllowDelete names, as Kind/name, the claims, volumes,
                  Namespaces and CRDs that may be deleted.
                items:
                  type: string
                type: array
              deletionPolicy:
                description: DeletionPolicy is Delete by default. Wait also waits
                  until the objects are gone, and Orphan leaves them.
                enum:
                - Delete
                - Wait
                - Orphan
                type: string
              dependsOn:
                description: DependsOn must be healthy before a revision is applied.
                items:
                  description: Reference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion tells apart kinds of the same name.
                      type: string
                    kind:
                      description: Kind is Release if it is left out.
                      type: string
                    name:
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace may be another only if the controller
                        runs with --allow-cross-namespace-refs.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              drift:
                description: Drift says what happens when someone else changes an
                  object.
                properties:
                  ignore:
                    description: Ignore lists fields that others may change.
                    items:
                      description: Ignore lists fields that others may change.
                      properties:
                        paths:
                          description: Paths are JSON pointers, such as /spec/replicas.
                            Each covers all below it, and * stands for any one step.
                          items:
                            pattern: ^(/.*)?$
                            type: string
                          type: array
                        target:
                          description: Target limits it to some objects.
                          properties:
                            kind:
                              type: string
                            name:
                              type: string
                          type: object
                      required:
                      - paths
                      type: object
                    type: array
                  mode:
                    description: Mode is Correct by default.
                    enum:
                    - Correct
                    - Report
                    - "Off"
                    type: string
                type: object
              healthChecks:
                description: HealthChecks are further objects that count towards the
                  verdict and live health.
                items:
                  description: Reference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion tells apart kinds of the same name.
                      type: string
                    kind:
                      description: Kind is Release if it is left out.
                      type: string
                    name:
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace may be another only if the controller
                        runs with --allow-cross-namespace-refs.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              healthRules:
                description: HealthRules come before the built-in ones.
                items:
                  description: HealthRule judges a kind by CEL expressions.
                  properties:
                    apiVersion:
                      description: APIVersion gives the group. The version is ignored.
                      type: string
                    current:
                      description: Current is true if it is healthy.
                      type: string
                    degraded:
                      description: Degraded is true if something is wrong that may
                        heal.
                      type: string
                    failed:
                      description: Failed is true if it will not heal without a change.
                      type: string
                    inProgress:
                      description: InProgress is true while the object is on its way.
                      type: string
                    kind:
                      description: Kind is empty for all kinds of the group.
                      type: string
                    message:
                      description: Message gives a line for people.
                      type: string
                    suspended:
                      description: Suspended is true for an object that is paused
                        on purpose.
                      type: string
                  required:
                  - apiVersion
                  type: object
                type: array
              hibernate:
                description: Hibernate scales to zero. New revisions wait until the
                  release wakes.
                type: boolean
              images:
                description: Images replaces images, as in Kustomize.
                items:
                  description: Image replaces parts of an image's reference.
                  properties:
                    digest:
                      type: string
                    name:
                      description: Name is the image to replace, without its tag.
                      type: string
                    newName:
                      type: string
                    newTag:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              interval:
                description: 'Interval is how often the source is asked: 5m by default.
                  The cluster is watched.'
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$
                type: string
              kubeConfig:
                description: KubeConfig deploys to another cluster, into the namespace
                  of the same name.
                properties:
                  secretRef:
                    description: SecretRef holds a kubeconfig that names no file,
                      program or proxy.
                    properties:
                      key:
                        description: Key is value, value.yaml or kubeconfig if left
                          out.
                        type: string
                      name:
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              patches:
                description: Patches are strategic merge or JSON patches, as in Kustomize.
                items:
                  description: Patch changes some objects.
                  properties:
                    patch:
                      description: Patch is the text of a strategic merge patch or
                        a JSON patch.
                      type: string
                    target:
                      description: Target chooses the objects. Without it, the patch
                        names its own.
                      properties:
                        annotationSelector:
                          type: string
                        group:
                          type: string
                        kind:
                          type: string
                        labelSelector:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        version:
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                type: array
              patience:
                description: 'Patience is how long a cause that may heal is borne:
                  30s by default.'
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$
                type: string
              retries:
                description: 'Retries is how often an attempt that met a passing error
                  is repeated: 3 by default.'
                format: int32
                minimum: 0
                type: integer
              rollbackTo:
                description: RollbackTo pins that revision until the field is removed.
                format: int32
                minimum: 1
                type: integer
              serviceAccountName:
                description: ServiceAccountName is the account that every read and
                  write is allowed by. It is "default" if left out.
                type: string
              soak:
                description: Soak is how long everything must stay healthy.
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$
                type: string
              source:
                description: Source is what to deploy. Set exactly one of its fields.
                properties:
                  chart:
                    description: Chart is a chart in a repository or a registry.
                    properties:
                      insecure:
                        description: Insecure reaches a registry without TLS.
                        type: boolean
                      name:
                        minLength: 1
                        type: string
                      repository:
                        description: Repository is an https:// or oci:// address.
                        pattern: ^(https?|oci)://
                        type: string
                      secretRef:
                        description: SecretRef has username and password, or .dockerconfigjson,
                          and perhaps ca.crt.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      version:
                        description: Version is a version or a range. It is the highest
                          if left out.
                        type: string
                    required:
                    - name
                    - repository
                    type: object
                  git:
                    description: Git is manifests, a Kustomize folder or a chart in
                      a Git repository.
                    properties:
                      path:
                        description: Path is a folder or file in the repository.
                        type: string
                      ref:
                        description: Ref is a branch, tag, semver range or commit.
                          It is the default branch if left out.
                        type: string
                      secretRef:
                        description: SecretRef has username and password, or identity
                          and known_hosts, and perhaps ca.crt.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL is an https:// or ssh:// address.
                        minLength: 1
                        type: string
                    required:
                    - url
                    type: object
                  inline:
                    description: Inline is the text of a manifest.
                    type: string
                  oci:
                    description: OCI is an artifact in a registry.
                    properties:
                      insecure:
                        description: Insecure reaches the registry without TLS.
                        type: boolean
                      path:
                        description: Path is a folder or file in the artifact.
                        type: string
                      secretRef:
                        description: SecretRef has username and password, or .dockerconfigjson,
                          and perhaps ca.crt.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL is oci://host/name, with a tag or digest
                          or else for the highest version.
                        pattern: ^oci://
                        type: string
                    required:
                    - url
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of git, oci, chart and inline
                  rule: '[has(self.git), has(self.oci), has(self.chart), has(self.inline)].filter(x,
                    x).size() == 1'
              substitute:
                additionalProperties:
                  type: string
                description: Substitute replaces ${NAME} and ${NAME:=default}. With
                  it, a variable that is not set is an error.
                type: object
              suspend:
                description: Suspend stops all writes but those of a deletion. Health
                  stays live.
                type: boolean
              takeOwnership:
                description: TakeOwnership takes over objects that exist and are not
                  this release's.
                type: boolean
              timeout:
                description: 'Timeout bounds the wait for a verdict: 5m by default.'
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$
                type: string
              values:
                description: Values are a chart's values. They override valuesFrom.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              valuesFrom:
                description: ValuesFrom are merged in order.
                items:
                  description: ValuesReference names values in the same namespace.
                  properties:
                    key:
                      description: Key is values.yaml if left out.
                      type: string
                    kind:
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      minLength: 1
                      type: string
                    optional:
                      description: Optional lets the object or the key be absent.
                      type: boolean
                    targetPath:
                      description: TargetPath, such as db.password, takes the entry
                        as one string and not as YAML.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
            required:
            - source
            type: object
          status:
            default:
              observedGeneration: 0
            description: ReleaseStatus is what the controller knows of a release.
            properties:
              answered:
                description: Answered is the last value of the landfall.dev/requested
                  annotation that has been acted on.
                type: string
              attempt:
                description: Attempt is the controller's memory of what it last tried.
                properties:
                  digest:
                    description: Digest stands for all that went into it.
                    type: string
                  ended:
                    description: Ended is when it ended.
                    format: date-time
                    type: string
                  failures:
                    description: Failures counts the passing errors in a row.
                    format: int32
                    type: integer
                  message:
                    description: Message says more of the outcome.
                    type: string
                  outcome:
                    description: Outcome is Succeeded, Healed, Retrying, Failed, HookFailed,
                      RolledBack, Invalid or AccessDenied.
                    type: string
                  source:
                    description: Source is the source's commit, digest or version.
                    type: string
                type: object
              cause:
                description: Cause says why it is not Healthy.
                type: string
              conditions:
                description: Conditions follow the conventions that kubectl wait and
                  kstatus read.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              healthy:
                description: Healthy counts the objects that are, as "3/4".
                type: string
              history:
                description: History holds the last ten revisions that the controller
                  made, the newest first.
                items:
                  description: Revision is one entry of a release's history.
                  properties:
                    message:
                      description: Message is the cause of a failure, or the revision
                        that was restored.
                      type: string
                    revision:
                      format: int32
                      type: integer
                    source:
                      description: Source is the source's commit, digest or version.
                      type: string
                    time:
                      format: date-time
                      type: string
                    verdict:
                      description: Verdict is Healthy, Failed, TimedOut or Interrupted.
                      type: string
                  required:
                  - revision
                  - time
                  - verdict
                  type: object
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  is about.
                format: int64
                type: integer
              phase:
                description: 'Phase is one word for the whole: a health status, or
                  Pending, RolledBack or Hibernated.'
                type: string
              resources:
                description: Resources holds up to 100 objects, the worst first.
                items:
                  description: Resource is the live health of one object.
                  properties:
                    apiVersion:
                      type: string
                    cause:
                      description: Cause is the root cause, if one is known.
                      type: string
                    fix:
                      description: Fix says what to do about the cause.
                      type: string
                    health:
                      description: Health is Healthy, Progressing, Suspended, Degraded,
                        Failed, Terminating, Missing or Unknown.
                      type: string
                    kind:
                      type: string
                    message:
                      description: Message gives its state, such as "0 of 3 new pods
                        ready".
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    phase:
                      description: Phase is one word for the reason, such as ImageNotFound.
                      type: string
                  required:
                  - apiVersion
                  - health
                  - kind
                  - name
                  type: object
                type: array
              revision:
                description: Revision is the one that is in the cluster.
                format: int32
                type: integer
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name of a Release has at most 53 characters
          rule: size(self.metadata.name) <= 53
    served: true
    storage: true
    subresources:
      status: {}
