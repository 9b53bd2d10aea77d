{{- if .Values.monitoring.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "bilayer.metadata" . }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "bilayer.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ .Values.monitoring.interval }}}
---
{{- /* The operator names the job after the Service. Each release watches its own replicas. */}}
{{- $scope := printf "namespace=%q, job=%q" .Release.Namespace (include "bilayer.name" .) }}
{{- $alerts := .Files.Get "files/alerts.yaml" | replace `job="bilayer"` $scope | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "bilayer.metadata" . }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    {{- range $alerts.groups }}
    - name: {{ .name }}
      rules:
        {{- range .rules }}
        {{- if not (has .alert $.Values.monitoring.disabledAlerts) }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
    {{- end }}
{{- end }}
