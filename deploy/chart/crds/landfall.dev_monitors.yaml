---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: monitors.landfall.dev
spec:
  group: landfall.dev
  names:
    categories:
    - landfall
    kind: Monitor
    listKind: MonitorList
    plural: monitors
    singular: monitor
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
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
        description: Monitor reports the live health of objects that it does not own.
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
            description: MonitorSpec says what to follow.
            properties:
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
              helmRelease:
                description: HelmRelease adds the objects of the release of that name
                  in this namespace.
                type: string
              objects:
                description: Objects are followed whether they exist or not.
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
              selector:
                description: Selector adds the objects of this namespace that match.
                properties:
                  apiVersion:
                    description: APIVersion tells apart kinds of the same name.
                    type: string
                  kind:
                    description: Kind limits it to one kind. A Monitor takes all that
                      have a state by default, and a ReleaseSet takes Namespaces.
                    type: string
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              serviceAccountName:
                description: ServiceAccountName is the account whose right to read
                  limits what is shown. It is "default" if left out.
                type: string
            type: object
            x-kubernetes-validations:
            - message: set objects, selector or helmRelease
              rule: has(self.objects) || has(self.selector) || has(self.helmRelease)
          status:
            default:
              observedGeneration: 0
            description: Status is what every kind reports.
            properties:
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
