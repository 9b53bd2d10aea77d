apiVersion: v2
name: bilayer
description: Membrane protein types from PSSMs and sequences, over gRPC
type: application
version: 0.1.0
appVersion: 0.1.0
# For gRPC probes.
kubeVersion: ">=1.27.0-0"
