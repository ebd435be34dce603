# A scripted player wins the drill. Needs no Sil-Q and no API key.
apiVersion: silq.dev/v1alpha1
kind: Experiment
metadata:
  name: quickstart
spec:
  mode: Development
  engine: drill
  review: Waived
  schedule: {practice: 0, scored: 1}
  limits: {gameTime: 5m, sessionTime: 10m, keysPerGame: 5000}
  agent: {cpu: 500m, memory: 256Mi, workspace: 256Mi}
  arms:
    - {name: explorer, model: silq/explorer}
