# For `promtool test rules`. Samples are a minute apart. A case with no exp_alerts expects silence.
rule_files: [../../deploy/chart/files/alerts.yaml]

tests:
  - name: one replica turns unready, then the other, then both vanish
    interval: 1m
    input_series:
      - {series: 'bilayer_ready{job="bilayer", instance="a"}', values: 1x9 0x19 stale}
      - {series: 'bilayer_ready{job="bilayer", instance="b"}', values: 1x19 0x9 stale}
      - {series: 'up{job="bilayer", instance="a"}', values: 1x29 0x10}
      - {series: 'bilayer_ready{job="other", instance="c"}', values: 1x40}
    alert_rule_test:
      - {alertname: BilayerReplicaDown, eval_time: 14m}
      - alertname: BilayerReplicaDown
        eval_time: 15m
        exp_alerts: &replica_down
          - exp_labels: {job: bilayer, instance: a, severity: warning}
            exp_annotations: {summary: Replica a is unready or cannot be scraped.}
      - {alertname: BilayerReplicaDown, eval_time: 40m, exp_alerts: *replica_down}
      - {alertname: BilayerDown, eval_time: 21m}
      - alertname: BilayerDown
        eval_time: 22m
        exp_alerts: &down
          - exp_labels: {job: bilayer, severity: critical}
            exp_annotations: {summary: No replica of bilayer is ready.}
      - {alertname: BilayerDown, eval_time: 31m, exp_alerts: *down}

  - name: the third restart
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="bilayer", instance="a"}', values: 0x4 300x4 600x4 900x4}
    alert_rule_test:
      - {alertname: BilayerRestarting, eval_time: 14m}
      - alertname: BilayerRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: bilayer, instance: a, severity: warning}
            exp_annotations: {summary: Replica a restarted 3 times in 30 minutes.}

  - name: callers' mistakes, then the server's
    interval: 1m
    input_series:
      - {series: 'bilayer_calls_total{job="bilayer", code="OK"}', values: 0+60x40}
      - {series: 'bilayer_calls_total{job="bilayer", code="INVALID_ARGUMENT"}', values: 0+38x40}
      - {series: 'bilayer_calls_total{job="bilayer", code="INTERNAL"}', values: 0x19 0+2x20}
    alert_rule_test:
      - {alertname: BilayerFailingCalls, eval_time: 25m}
      - alertname: BilayerFailingCalls
        eval_time: 40m
        exp_alerts:
          - exp_labels: {job: bilayer, severity: critical}
            exp_annotations: {summary: 2% of calls fail inside the server.}

  - name: much shedding at one limit and a little at the other
    interval: 1m
    input_series:
      - {series: 'bilayer_calls_total{job="bilayer", code="OK"}', values: 0+86x20}
      - {series: 'bilayer_calls_total{job="bilayer", code="UNAVAILABLE"}', values: 0+14x20}
      - {series: 'bilayer_shed_calls_total{job="bilayer", reason="queue"}', values: 0+10x20}
      - {series: 'bilayer_shed_calls_total{job="bilayer", reason="streams"}', values: 0+4x20}
    alert_rule_test:
      - {alertname: BilayerShedding, eval_time: 9m}
      - alertname: BilayerShedding
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: bilayer, reason: queue, severity: warning}
            exp_annotations: {summary: 10% of calls are shed at the queue limit.}

  - name: slow streams, then slow calls
    interval: 1m
    input_series:
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="PredictStream", le="1"}', values: 0x50}
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="PredictStream", le="5"}', values: 0+100x50}
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="PredictStream", le="+Inf"}', values: 0+100x50}
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="Predict", le="1"}', values: 0+100x24 2490+90x25}
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="Predict", le="5"}', values: 0+100x50}
      - {series: 'bilayer_request_duration_seconds_bucket{job="bilayer", method="Predict", le="+Inf"}', values: 0+100x50}
    alert_rule_test:
      - {alertname: BilayerSlow, eval_time: 30m}
      - alertname: BilayerSlow
        eval_time: 50m
        exp_alerts:
          - exp_labels: {job: bilayer, severity: warning}
            exp_annotations: {summary: One Predict call in twenty takes over a second.}

  - name: short proteins, then errors
    interval: 1m
    input_series:
      - {series: 'bilayer_proteins_total{job="bilayer", status="ok"}', values: 0+40x80}
      - {series: 'bilayer_proteins_total{job="bilayer", status="skipped"}', values: 0+35x80}
      - {series: 'bilayer_proteins_total{job="bilayer", status="error"}', values: 0x39 0+25x40}
    alert_rule_test:
      - {alertname: BilayerBadInput, eval_time: 60m}
      - alertname: BilayerBadInput
        eval_time: 80m
        exp_alerts:
          - exp_labels: {job: bilayer, severity: info}
            exp_annotations: {summary: 25% of proteins are answered with an error.}

  - name: an update that stops halfway
    interval: 1m
    input_series:
      - {series: 'bilayer_model_info{job="bilayer", instance="a", model="old"}', values: 1x70}
      - {series: 'bilayer_model_info{job="bilayer", instance="b", model="old"}', values: 1x70}
      - {series: 'bilayer_model_info{job="bilayer", instance="c", model="new"}', values: _x40 1x30}
    alert_rule_test:
      - {alertname: BilayerMixedModels, eval_time: 60m}
      - alertname: BilayerMixedModels
        eval_time: 70m
        exp_alerts:
          - exp_labels: {job: bilayer, severity: warning}
            exp_annotations: {summary: The replicas hold 2 different models.}
