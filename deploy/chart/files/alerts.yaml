# docs/operations.md says what to do for each alert. The chart narrows the job matcher below to
# one release, so every selector must carry it.
groups:
  - name: bilayer
    rules:
      - alert: BilayerDown
        expr: |
          absent(bilayer_ready{job="bilayer"})
          or max by (namespace, job) (bilayer_ready{job="bilayer"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.job }} is ready.

      - alert: BilayerReplicaDown
        expr: up{job="bilayer"} == 0 or bilayer_ready{job="bilayer"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} is unready or cannot be scraped.

      - alert: BilayerRestarting
        expr: changes(process_start_time_seconds{job="bilayer"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} restarted {{ $value }} times in 30 minutes.

      # The other codes are the caller's doing, or overload, which has its own alert.
      - alert: BilayerFailingCalls
        expr: |
          sum by (namespace, job) (rate(bilayer_calls_total{job="bilayer", code="INTERNAL"}[5m]))
          / sum by (namespace, job) (rate(bilayer_calls_total{job="bilayer"}[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail inside the server."

      - alert: BilayerShedding
        expr: |
          sum by (namespace, job, reason) (rate(bilayer_shed_calls_total{job="bilayer"}[5m]))
          / ignoring (reason) group_left
          sum by (namespace, job) (rate(bilayer_calls_total{job="bilayer"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls are shed at the {{ $labels.reason }} limit."

      # Not streams: a bulk stream keeps the queue full on purpose, so its requests always wait.
      - alert: BilayerSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, job, le) (
            rate(bilayer_request_duration_seconds_bucket{job="bilayer", method="Predict"}[5m])
          )) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One Predict call in twenty takes over a second.

      - alert: BilayerBadInput
        expr: |
          sum by (namespace, job) (rate(bilayer_proteins_total{job="bilayer", status="error"}[5m]))
          / sum by (namespace, job) (rate(bilayer_proteins_total{job="bilayer"}[5m])) > 0.2
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value | humanizePercentage }} of proteins are answered with an error."

      - alert: BilayerMixedModels
        expr: |
          count by (namespace, job) (count by (namespace, job, model) (bilayer_model_info{job="bilayer"})) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The replicas hold {{ $value }} different models.
