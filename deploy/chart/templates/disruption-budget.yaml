{{- if .Values.disruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "bilayer.metadata" . }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  # A replica that cannot start must not hold up the draining of its node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "bilayer.selector" . | nindent 6 }}
{{- end }}
