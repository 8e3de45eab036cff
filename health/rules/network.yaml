# A route or policy is judged by each parent that it is attached to.
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute, BackendTLSPolicy
  degraded: >-
    status.?parents.orValue(status.?ancestors.orValue([])).exists(p, p.conditions.exists(c,
      c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' && c.?reason.orValue('') != 'Pending' &&
      c.?observedGeneration.orValue(1e18) >= metadata.?generation.orValue(0)))
  # A controller may leave behind the entry of a parent that the spec no longer names.
  current: >-
    cel.bind(all, status.?parents.orValue(status.?ancestors.orValue([])),
    cel.bind(fresh, all.filter(p, p.?conditions.orValue([]).all(c, c.?observedGeneration.orValue(1e18) >= metadata.?generation.orValue(0))),
      size(fresh) > 0 &&
      all.all(p, fresh.exists(f, f.?parentRef.orValue(f.?ancestorRef.orValue({})).?name == p.?parentRef.orValue(p.?ancestorRef.orValue({})).?name) ||
        has(spec.parentRefs) && !spec.parentRefs.exists(r, r.name == p.parentRef.name)) &&
      fresh.all(p, p.conditions.exists(c, c.type == 'Accepted' && c.status == 'True') &&
        p.conditions.all(c, !(c.type in ['ResolvedRefs', 'Programmed']) || c.status == 'True'))))
# Istio writes a status only if its analysis is switched on.
- apiVersion: "*.istio.io/v1"
  kind: >-
    VirtualService, DestinationRule, Gateway, ServiceEntry, Sidecar, EnvoyFilter, WorkloadEntry, WorkloadGroup, ProxyConfig,
    AuthorizationPolicy, PeerAuthentication, RequestAuthentication, Telemetry, WasmPlugin
  degraded: status.?validationMessages.orValue([]).exists(m, m.level == 'ERROR') || 'Reconciled' in unmet
  current: "true"
  message: status.validationMessages.filter(m, m.level == 'ERROR').map(m, m.type.code).join(', ')
- apiVersion: route.openshift.io/v1
  kind: Route
  degraded: status.ingress.exists(i, i.conditions.exists(c, c.type == 'Admitted' && c.status == 'False'))
  current: status.ingress.exists(i, i.conditions.exists(c, c.type == 'Admitted' && c.status == 'True'))
- apiVersion: projectcontour.io/v1
  kind: HTTPProxy
  inProgress: status.currentStatus == 'NotReconciled'
# Gloo's state is an enumeration that older versions write as a number: pending, accepted, rejected, warning.
- apiVersion: "*.solo.io/v1"
  kind: Gateway, MatchableHttpGateway, MatchableTcpGateway, RouteOption, RouteTable, VirtualHostOption, VirtualService, Proxy, Settings, Upstream, UpstreamGroup, AuthConfig
  degraded: >-
    (has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status]).exists(s, string(s.state) in ['2', '3', 'Rejected', 'Warning'])
  current: >-
    cel.bind(all, has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status],
      size(all) > 0 && all.all(s, string(s.state) in ['1', 'Accepted']))
  message: status.reason
