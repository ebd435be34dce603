apiVersion: v2
name: peer
description: One bare pod for inspect-k8s-sandbox, whose own chart needs Cilium
version: 0.1.0
