"""The dataset script for WebIsA: `python data_scripts/webisa.py tuplesdb.1.tar.gz contextsdb.tar.gz --output lists`.

`datasets.load_dataset` no longer runs scripts, so this one runs the builder itself, and writes a Parquet folder that
`load_dataset` opens. It takes the options of `case-hf derive`, with the paper's steps and thresholds as their defaults.
"""

import sys

from case_hf.cli import main
from case_hf.data.webisa.builder import WebIsA

__all__ = ["WebIsA"]

if __name__ == "__main__":
    main(["derive", "--format", "webisa", *sys.argv[1:]])
