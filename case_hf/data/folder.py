"""The folder that `derive` writes: Parquet splits, a summary and a card."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from case_hf.data.splits import SPLITS, stable_hash
from case_hf.errors import InputError

FORMAT_VERSION = 1
SUMMARY_FILE = "case_dataset.json"
_COLUMNS = ["text", "terms", "term_spans", "cue_span", "hypernym"]


@dataclass
class Summary:
    """What a dataset was made from, what it holds and what was left out."""

    sources: list[str] = field(default_factory=list)
    license: str | None = None  # of the sources, as a Hub id such as "cc-by-4.0"
    selection: dict[str, Any] = field(default_factory=dict)  # the fields of its `Selection`
    min_term_count: int = 1
    sentences: int = 0
    lists: dict[str, int] = field(default_factory=dict)  # by split
    patterns: dict[str, int] = field(default_factory=dict)
    distinct_terms: int = 0  # in the training split
    frequent_terms: int = 0  # those of them that reach `min_term_count`
    dropped: dict[str, int] = field(default_factory=dict)  # by cause
    format_version: int = FORMAT_VERSION

    def record(
        self, sizes: Counter[str], patterns: Counter[str], dropped: Counter[str], term_counts: Sequence[int], least: int
    ) -> None:
        """`term_counts` are those of the training split, and `least` is what a label needs."""
        self.lists = {split: sizes[split] for split in SPLITS}
        self.patterns, self.dropped = dict(patterns.most_common()), dict((+dropped).most_common())
        self.min_term_count, self.distinct_terms = least, len(term_counts)
        self.frequent_terms = sum(count >= least for count in term_counts)

    def save(self, folder: Path) -> None:
        (folder / SUMMARY_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Summary":
        path = folder / SUMMARY_FILE
        if not path.is_file():
            problem = f"it has no {SUMMARY_FILE}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a derived dataset: {problem}. Make one with `case-hf derive`.")
        try:
            fields = json.loads(path.read_text(encoding="utf-8-sig"))
            if fields["format_version"] <= FORMAT_VERSION:
                return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged ({error}). Run `case-hf derive` again.") from error
        raise InputError(f"{folder} was written by a newer case-hf (format {fields['format_version']}). Upgrade it.")


class ListRow(NamedTuple):
    """A list and the text on each side of it."""

    left: str
    terms: list[str]
    right: str
    cue: tuple[int, int] | None = None  # offsets of the hypernym with its cue, in `left + right`
    hypernym: str | None = None
    sentence: int = 0  # the same for all the lists of a sentence

    def without_cue(self) -> "ListRow":
        """From "They mine metals such as …" to "They mine …"."""
        if self.cue is None:
            return self
        start, end = self.cue
        if end <= len(self.left):
            return self._replace(left=self.left[:start] + self.left[end:].lstrip(",: "), cue=None)
        return self._replace(right=self.right[end - len(self.left) :], cue=None)


def _list_row(row: dict[str, Any]) -> ListRow:
    text, start, end, cue = row["text"], row["term_spans"][0][0], row["term_spans"][-1][1], row["cue_span"]
    shift = end - start if cue and cue[0] >= end else 0
    cue = (cue[0] - shift, cue[1] - shift) if cue else None
    return ListRow(text[:start], row["terms"], text[end:], cue, row["hypernym"], stable_hash(text))


def read_split(folder: Path, split: str, without_hypernyms: bool = False) -> Iterator[ListRow]:
    rows = map(_list_row, _records(folder, split, _COLUMNS))
    return map(ListRow.without_cue, rows) if without_hypernyms else rows


def read_sentences(folder: Path, split: str) -> list[str]:
    return list(dict.fromkeys(record["text"] for record in _records(folder, split, ["text"])))


def _records(folder: Path, split: str, columns: list[str]) -> Iterator[dict[str, Any]]:
    """Read the Parquet files in place: `load_dataset` would leave a copy of the text in its cache."""
    files = sorted((folder / "data").glob(f"{split}-*.parquet"))
    if not files and Summary.load(folder).lists.get(split):
        raise InputError(f"The {split} files of {folder} are missing. Run `case-hf derive` again.")
    for file in files:
        try:
            for batch in pq.ParquetFile(file).iter_batches(batch_size=4096, columns=columns):
                yield from batch.to_pylist()
        except (OSError, KeyError, pa.ArrowException) as error:
            raise InputError(f"{file} is damaged ({error}). Run `case-hf derive` again.") from error
