apiVersion: v1
kind: Service
{{ include "bilayer.metadata" . }}
spec:
  # Headless, so that a client sees each replica. Behind one address, all its calls would share a
  # connection and reach one replica.
  clusterIP: None
  selector: {{- include "bilayer.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9464, targetPort: metrics}
