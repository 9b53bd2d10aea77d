{{- define "bilayer.name" -}}
{{- $name := ternary .Release.Name (printf "%s-bilayer" .Release.Name) (contains "bilayer" .Release.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "bilayer.selector" -}}
app.kubernetes.io/name: bilayer
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Ends inside labels, so that a template can add its own. */}}
{{- define "bilayer.metadata" -}}
metadata:
  name: {{ include "bilayer.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bilayer.selector" . | nindent 4 }}
    app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* What values.schema.json could not explain as clearly. */}}
{{- define "bilayer.validate" -}}
{{- if not .image.repository -}}
  {{- fail "set image.repository to where you pushed the image" -}}
{{- else if eq .plaintext (not (empty .tls.secretName)) -}}
  {{- fail "set either tls.secretName or plaintext=true, and not both" -}}
{{- else if and .plaintext .tls.clientCaSecretName -}}
  {{- fail "tls.clientCaSecretName needs tls.secretName" -}}
{{- else if ne (empty .model.volume) (empty .model.file) -}}
  {{- fail "set model.volume and model.file together" -}}
{{- end -}}
{{- end -}}
