"""Studies of many settings over the same runs: ablation and hyperparameter search."""
