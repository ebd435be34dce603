# Both come from `make images`. Give each build a tag of its own: an experiment keeps the images of its
# plan, and a session whose pod gets other bytes under the same name fails.
images:
  silq: silq:dev
  agent: silq-agent:dev

crds:
  # Install and upgrade the CRDs with the chart. They, and so all results, survive an uninstall.
  install: true

operator:
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 512Mi}

sessions:
  # Empty for the cluster's default. An agent can fill a node's disk unless the class enforces size.
  storageClass: ""
  evidenceSize: 5Gi
  # CPU is requested and not limited; memory is both. The audit gets what the runner gets.
  game: {cpu: 50m, memory: 512Mi}
  runner: {cpu: 100m, memory: 2Gi}
  # What the sessions of one namespace may hold at once, their agents included.
  quota: {sessions: 16, cpu: "32", memory: 96Gi}
  # Where a runner may reach its model, as NetworkPolicy egress rules: by default, public HTTPS.
  providerEgress:
    - ports: [{protocol: TCP, port: 443}]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
