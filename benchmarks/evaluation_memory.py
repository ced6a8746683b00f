"""Memory of `case-hf evaluate` at the paper's sizes, on generated lists and an untrained NBOW model.

python benchmarks/evaluation_memory.py [--max-queries N]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from peak_memory import measure
from webisa_scale import word

# Han et al. (2020), Table 1.
LISTS, TERMS, WORDS, TERMS_PER_LIST = {"train": 1_478_173, "test": 369_544}, 180_684, 119_270, 3.46
SIDE = "and the words of an ordinary sentence go on for about this long on each side "


def generate(folder: Path) -> None:
    from case_hf import CaseConfig, CaseModel, CaseTokenizer
    from case_hf.data.folder import Summary
    from case_hf.tokenization import word_level_backend

    random, terms = np.random.default_rng(0), [f"{word(n % 1000)} {word(n // 1000)}" for n in range(TERMS)]
    (folder / "data").mkdir()
    for split, count in LISTS.items():
        sizes = 3 + random.poisson(TERMS_PER_LIST - 3, count)
        members = np.split((TERMS ** random.random(sizes.sum())).astype(int), sizes.cumsum()[:-1])  # Zipf's law
        lists = [[terms[number] for number in numbers] for numbers in members]
        # A reader needs only the start of the first span, and the end of the last.
        columns = {
            "text": [f"{SIDE}{', '.join(listed)} {SIDE}" for listed in lists],
            "terms": lists,
            "term_spans": [[[len(SIDE), len(SIDE) + len(", ".join(listed))]] for listed in lists],
            "cue_span": [None] * count,
            "hypernym": [None] * count,
        }
        pq.write_table(pa.table(columns), folder / "data" / f"{split}-00000.parquet", row_group_size=10_000)
    Summary(lists=LISTS).save(folder)
    tokenizer = CaseTokenizer(terms, tokenizer_object=word_level_backend(map(word, range(WORDS))))
    tokenizer.save_pretrained(folder / "model")
    CaseModel(CaseConfig(vocab_size=len(tokenizer), num_terms=TERMS)).save_pretrained(folder / "model")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        with ProcessPoolExecutor(1) as pool:  # which gives the memory back
            pool.submit(generate, Path(scratch)).result()
        flags = ["--data", scratch, "--model", Path(scratch) / "model", *sys.argv[1:]]
        print("peak memory {1:.2f} GB".format(*measure([sys.executable, "-m", "case_hf", "evaluate", *flags])))
