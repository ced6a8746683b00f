"""Derive the paper's dataset from the WebIsA dump, and show some of its lists.

python examples/webisa_lists.py webisa-lists tuplesdb.1.tar.gz contextsdb.tar.gz
"""

import sys

from datasets import load_dataset

from case_hf.data.webisa.builder import derive_webisa

if __name__ == "__main__":
    output, *archives = sys.argv[1:]
    derive_webisa(archives, output, memory_limit=2)
    for row in load_dataset(output, split="train", streaming=True).take(5):
        print(f"{row['hypernym']}: {', '.join(row['terms'])}")
