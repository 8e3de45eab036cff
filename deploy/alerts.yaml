# Example alerts, as a Prometheus rule file.
groups:
  - name: landfall
    rules:
      - alert: LandfallDeployFailed
        expr: landfall_phase{phase=~"Failed|RolledBack"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} is {{ $labels.phase }}"
      - alert: LandfallUnhealthy
        expr: landfall_phase{phase=~"Degraded|Unknown"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has been {{ $labels.phase }} for five minutes"
      - alert: LandfallSourcesFailing
        expr: increase(landfall_source_fetches_total{succeeded="false"}[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A source has not been fetched for half an hour
      - alert: LandfallHasNoLeader
        expr: absent(leader_election_master_status{name=~"landfall.*"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Landfall controller is leading
