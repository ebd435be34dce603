"""Who plays: the scaffolds that drive a model, and the scripted baselines."""
