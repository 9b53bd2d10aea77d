image:
  # Required: where you pushed the image that docker/Dockerfile builds.
  repository: ""
  # The default is the chart's appVersion, with -cuda after it if gpu.enabled.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Either name a certificate or set plaintext.
tls:
  # A Secret with tls.crt and tls.key, for the name that clients dial.
  secretName: ""
  # A Secret with ca.crt. If set, each client needs a certificate from that authority.
  clientCaSecretName: ""
plaintext: false

model:
  # Any volume source, such as {persistentVolumeClaim: {claimName: models}}.
  # Without one, the server uses the model in the image.
  volume: {}
  # The model's path in that volume.
  file: ""

# Flags of bilayer-server. values.schema.json lists those that may be set here.
server:
  # Time for clients to learn that a replica is leaving, before it stops taking calls.
  drain-delay-seconds: 5
  drain-seconds: 20

# The server runs as many threads as its CPU limit allows.
resources:
  requests: {cpu: 2, memory: 1Gi}
  limits: {cpu: 2, memory: 1Gi}

gpu:
  enabled: false
  runtimeClassName: ""
  # Used in place of the resources above. CUDA's libraries take host memory.
  resources:
    requests: {cpu: 4, memory: 4Gi}
    limits: {cpu: 4, memory: 4Gi, nvidia.com/gpu: 1}

# Ignored while autoscaling is on.
replicas: 2

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}

# An update needs room for one more replica. With no spare GPU, swap these two.
rollingUpdate:
  maxSurge: 1
  maxUnavailable: 0

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Who may connect, as NetworkPolicy peers. An empty list admits nobody.
networkPolicy:
  enabled: true
  clients:
    - podSelector: {}
  scrapers:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  # A ServiceMonitor and a PrometheusRule, which need the Prometheus Operator.
  enabled: false
  # The labels by which your Prometheus selects both.
  labels: {}
  interval: 15s
  # Names of alerts in files/alerts.yaml to leave out.
  disabledAlerts: []

# A ConfigMap for Grafana's dashboard sidecar. One release's copy shows all releases.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
nodeSelector: {}
tolerations: []
affinity: {}
