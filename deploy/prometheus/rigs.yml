# The --http-bind of each rig, as HOST:PORT. Prometheus notices a change by itself.
- targets: []
