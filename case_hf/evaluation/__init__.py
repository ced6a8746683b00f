"""Score models and baselines on held-out lists."""
