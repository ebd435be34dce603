apiVersion: silq.dev/v1alpha1
kind: Experiment
metadata:
  name: stored
spec:
  engine: drill
  limits: {keysPerGame: 12}
  arms:
    - name: mock
      model: openai/gpt-5
      reasoningEffort: low
      generation: {contextTokens: 5000}
      pricing: {input: 1.25, cachedInput: 0.125, output: 10}
    - name: claude
      model: anthropic/claude-opus-4-6
      pricing: {input: 5, cachedInput: 0.5, cacheWrite: 6.25, output: 25}
    - name: random
      model: silq/random
      after: {arm: mock, maxWinRate: 0.5}
