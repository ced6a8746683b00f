"""Time and memory of deriving generated WebIsA dumps, under a limit of 2 GB.

python benchmarks/webisa_scale.py [PAIRS...]

Every list has a precise pattern and three to five terms, so all go through every stage. In the real dump, few do.
"""

import csv
import gzip
import json
import sys
import tarfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from peak_memory import measure

TERMS, CLASSES, FILES, MEMORY_LIMIT = 200_000, 2000, 8, 2
_LETTERS = str.maketrans("0123456789", "bcdfgklmnr")


def word(number: int) -> str:
    return f"t{number}o".translate(_LETTERS)


def pack(folder: Path, name: str) -> None:
    """Nest the folder's CSV files like the real archives: a tar of tars."""
    with gzip.open(folder / name, "wb", compresslevel=1) as stream, tarfile.open(fileobj=stream, mode="w|") as outer:
        for file in sorted(folder.glob("*.csv")):
            with tarfile.open(packed := file.with_suffix(".tar"), "w") as inner:
                inner.add(file, file.name)
            outer.add(packed, packed.name)
            file.unlink()
            packed.unlink()


def generate(folder: Path, pairs: int) -> None:
    random, names = np.random.default_rng(0), [word(number) for number in range(TERMS)]
    sizes = random.integers(3, 6, pairs // 4)
    provids, classes = random.permutation(len(sizes)), random.integers(CLASSES, size=len(sizes))
    terms = (TERMS ** random.random(sizes.sum())).astype(int)  # Zipf's law
    with (folder / "s.csv").open("w", newline="") as file:
        (writer := csv.writer(file)).writerow(["_id", "provid", "sentence", "pld"])
        for provid, class_, members in zip(provids, classes, np.split(terms, sizes.cumsum()[:-1]), strict=True):
            listed = ", ".join(f"{names[term]}s" for term in members)
            text = f"The shop at number {provid} is well known for {names[class_]}s such as {listed}, all year round."
            writer.writerow([0, provid, text, "example.org"])
    pack(folder, "contextsdb.tar.gz")

    order = np.argsort(keys := terms * CLASSES + classes.repeat(sizes))
    keys, starts = np.unique(keys[order], return_index=True)
    owners, bounds = provids.repeat(sizes)[order].tolist(), [*starts.tolist(), len(order)]
    for number, rows in enumerate(np.array_split(np.arange(len(keys)), FILES)):
        with (folder / f"i{number}.csv").open("w", newline="") as file:
            (writer := csv.writer(file)).writerow(
                "_id instance class frequency pidspread pldspread modifications".split()
            )
            for row, key in zip(rows.tolist(), keys[rows].tolist(), strict=True):
                variant = dict.fromkeys(("ipremod", "ipostmod", "cpremod", "cpostmod"), "") | {"pids": "p5;p3a;"}
                variant["provids"] = "".join(f"{provid};" for provid in owners[bounds[row] : bounds[row + 1]])
                writer.writerow([0, names[key // CLASSES], names[key % CLASSES], 1, 2, 1, json.dumps([variant])])
    pack(folder, "tuplesdb.1.tar.gz")


if __name__ == "__main__":
    for pairs in list(map(int, sys.argv[1:])) or [1_000_000, 10_000_000]:
        with TemporaryDirectory() as scratch:
            (dump := Path(scratch) / "dump").mkdir()
            with ProcessPoolExecutor(1) as pool:  # which gives the memory back
                pool.submit(generate, dump, pairs).result()
            flags = ["--format", "webisa", "--memory-limit", MEMORY_LIMIT, "--output", Path(scratch) / "lists"]
            seconds, gigabytes = measure([sys.executable, "-m", "case_hf", "derive", dump, *flags])
        print(
            f"{pairs:,} pairs: {seconds:.0f} s ({1e6 * seconds / pairs:.0f} s a million), {gigabytes:.2f} GB",
            flush=True,
        )
