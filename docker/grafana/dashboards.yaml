apiVersion: 1
providers:
  - name: bilayer
    type: file
    options:
      path: /etc/grafana/dashboards
