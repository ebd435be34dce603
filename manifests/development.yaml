# One scored game by a real model. Once admitted, it is that model's evidence for `silqctl ready`.
# Spend is not capped. Add the provider's current prices to see it: docs/study.md.
apiVersion: silq.dev/v1alpha1
kind: Experiment
metadata:
  name: development
spec:
  mode: Development
  engine: sil-q
  schedule: {practice: 0, scored: 1}
  limits: {gameTime: 2h, sessionTime: 3h}
  credentials: {secretName: model-keys}
  arms:
    - name: medium
      model: openai/gpt-5.5
      reasoningEffort: medium
