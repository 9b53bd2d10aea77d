{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "bilayer.metadata" . }}
spec:
  podSelector:
    matchLabels: {{- include "bilayer.selector" . | nindent 6 }}
  # There is no egress rule, since the server dials nothing. Probes come from the Pod's own node,
  # which a policy never blocks.
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $peers := dict "grpc" .Values.networkPolicy.clients "metrics" .Values.networkPolicy.scrapers }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- if $peers }}
    - ports: [{port: {{ $port }}}]
      from: {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- end }}
{{- end }}
