{{- include "bilayer.validate" .Values -}}
{{- $gpu := .Values.gpu.enabled -}}
{{- $tag := .Values.image.tag | default (print .Chart.AppVersion (ternary "-cuda" "" $gpu)) -}}
apiVersion: apps/v1
kind: Deployment
{{ include "bilayer.metadata" . }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {{- toYaml .Values.rollingUpdate | nindent 6 }}
  selector:
    matchLabels: {{- include "bilayer.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "bilayer.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # They would put BILAYER_* variables in the environment, where the server reads its flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add (get .Values.server "drain-delay-seconds") (get .Values.server "drain-seconds") 5 }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 8 }}
      {{- if and $gpu .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ .Values.gpu.runtimeClassName }}
      {{- end }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      tolerations:
        {{- if $gpu }}
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        {{- end }}
        {{- with .Values.tolerations }}{{ toYaml . | nindent 8 }}{{ end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "bilayer.selector" . | nindent 14 }}
      containers:
        - name: server
          image: {{ printf "%s:%s" .Values.image.repository $tag | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - {name: BILAYER_LISTEN, value: "0.0.0.0:50051"}
            - {name: BILAYER_HEALTH_LISTEN, value: "0.0.0.0:50052"}
            - {name: BILAYER_METRICS_LISTEN, value: "0.0.0.0:9464"}
            - {name: BILAYER_DEVICE, value: {{ ternary "cuda" "cpu" $gpu }}}
            {{- if .Values.plaintext }}
            - {name: BILAYER_PLAINTEXT, value: "true"}
            {{- else }}
            - {name: BILAYER_TLS_CERT, value: /etc/bilayer/tls/tls.crt}
            - {name: BILAYER_TLS_KEY, value: /etc/bilayer/tls/tls.key}
            {{- end }}
            {{- if .Values.tls.clientCaSecretName }}
            - {name: BILAYER_TLS_CLIENT_CA, value: /etc/bilayer/client-ca/ca.crt}
            {{- end }}
            {{- with .Values.model.file }}
            - {name: BILAYER_MODEL, value: {{ print "/models/" . | quote }}}
            {{- end }}
            {{- range $flag, $value := .Values.server }}
            {{- /* Without int64, Helm writes a million as 1e+06. */}}
            - {name: BILAYER_{{ $flag | replace "-" "_" | upper }}, value: {{ int64 $value | quote }}}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          # The kubelet's gRPC probes cannot use TLS, so they have a listener of their own.
          # Nothing listens until the model is warm.
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            grpc: {port: 50052, service: readiness}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          resources: {{- ternary .Values.gpu.resources .Values.resources $gpu | toYaml | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Whole folders: a file mounted by subPath would never see a renewed certificate.
          volumeMounts:
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/bilayer/tls, readOnly: true}
            {{- end }}
            {{- if .Values.tls.clientCaSecretName }}
            - {name: client-ca, mountPath: /etc/bilayer/client-ca, readOnly: true}
            {{- end }}
            {{- if .Values.model.volume }}
            - {name: model, mountPath: /models, readOnly: true}
            {{- end }}
      volumes:
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.clientCaSecretName }}
        - name: client-ca
          secret:
            secretName: {{ quote . }}
            # The Secret may also hold the authority's key, which must stay out of the Pod.
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        {{- with .Values.model.volume }}
        - name: model
          {{- toYaml . | nindent 10 }}
        {{- end }}
