"""From a folder of documents to a list of one class of their terms.

python examples/domain_terms.py examples/garden basil parsley
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import pipeline

from case_hf.data.derive import derive
from case_hf.data.folder import read_split
from case_hf.data.splits import SPLITS
from case_hf.growing import TermList

if __name__ == "__main__":
    folder, *seeds = sys.argv[1:] or [str(Path(__file__).parent / "garden"), "basil", "parsley"]
    with TemporaryDirectory() as scratch:
        derive([folder], lists := Path(scratch) / "lists")
        listed = sorted({term for split in SPLITS for row in read_split(lists, split) for term in row.terms})
    print(*TermList(pipeline("context-expansion"), seeds, candidates=listed).grow(size=10), sep="\n")
