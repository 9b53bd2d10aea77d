# The server, Prometheus and Grafana on one machine:
#   docker compose -f docker/compose.yaml up --build
# Nothing here asks for a password, so every port is published on loopback alone.
name: bilayer

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  bilayer:
    <<: *confined
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      BILAYER_PLAINTEXT: "true"
    ports: ["127.0.0.1:50051:50051"]
    read_only: true
    cpus: 2
    mem_limit: 1g
    # Longer than the server's 20 seconds of draining.
    stop_grace_period: 25s
    healthcheck:
      test: [CMD, bilayer, info, --server, "127.0.0.1:50051"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  prometheus:
    <<: *confined
    image: docker.io/prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/chart/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: docker.io/grafana/grafana:12.3.1
    environment:
      # Anyone may look, and nobody can log in with the default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/bilayer.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/bilayer.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/bilayer.yaml:ro
      - ../deploy/chart/files/dashboard.json:/etc/grafana/dashboards/bilayer.json:ro

volumes:
  prometheus:
