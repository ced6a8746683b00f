"""Score models and baselines on held-out lists."""

from pathlib import Path

METRICS_PATH = str(Path(__file__).with_name("expansion_metrics.py"))
