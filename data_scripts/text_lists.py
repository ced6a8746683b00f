"""The dataset script for raw text: `python data_scripts/text_lists.py notes/ --output lists`.

`datasets.load_dataset` no longer runs scripts, so this one runs the builder itself, and writes a Parquet folder that
`load_dataset` opens. It takes the options of `case-hf derive`.
"""

import sys

from case_hf.cli import main
from case_hf.data.builder import TextLists

__all__ = ["TextLists"]

if __name__ == "__main__":
    main(["derive", *sys.argv[1:]])
