{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
{{ include "bilayer.metadata" . }}
    {{- with .Values.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  bilayer.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
