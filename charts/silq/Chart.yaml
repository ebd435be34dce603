apiVersion: v2
name: silq
description: An operator that measures whether LLM agents can win the roguelike Sil-Q
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
