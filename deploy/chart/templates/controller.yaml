{{- range $shard := prepend .Values.shards "" }}
{{- $name := printf "%s-%s" $.Release.Name $shard | trimSuffix "-" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
spec:
  replicas: {{ $.Values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: landfall, app.kubernetes.io/instance: {{ $name }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: landfall, app.kubernetes.io/instance: {{ $name }}}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      serviceAccountName: {{ $.Release.Name }}
      {{- with $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: {{ quote $.Values.image }}
          args:
            - controller
            - --leader-elect
            - --namespace={{ $.Release.Namespace }}
            - --metrics-address=:8080
            - --probe-address=:8081
            - --notify-format={{ $.Values.notify.format }}
            - --allow-cross-namespace-refs={{ $.Values.allowCrossNamespaceRefs }}
            {{- with $shard }}
            - --shard={{ . }}
            {{- end }}
            {{- range $.Values.allowSourceCIDRs }}
            - {{ printf "--allow-source-cidr=%s" . | quote }}
            {{- end }}
          {{- with $.Values.notify.secretName }}
          env:
            - name: LANDFALL_NOTIFY_URL
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: url}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          resources: {{ toJson $.Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
{{- end }}
