"""Which lists a dataset keeps, in what form, and how it is split."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from case_hf.data.patterns import PRECISION_OF_CUE
from case_hf.data.splits import HELD_OUT_SHARE
from case_hf.errors import InputError

IMPRECISE = "lists with no pattern of enough precision"
INFREQUENT = "lists with fewer than three frequent terms"
_PAPER_TERM_COUNT = 10
_MAX_TEST_SHARE = 0.9

SplitBy = Literal["document", "sentence"]


@dataclass(frozen=True)
class Selection:
    min_term_count: int | None = None
    with_pairs: bool = False
    min_precision: float | None = None  # of a list's Hearst pattern. None keeps plain lists too
    frequent_only: bool = False  # drop the terms below `min_term_count`, and the lists that this leaves too short
    lemmatize: bool = False
    split_by: SplitBy = "document"
    test_share: float = HELD_OUT_SHARE
    random_seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.test_share <= _MAX_TEST_SHARE:
            raise InputError(f"--test-share must be above 0 and at most {_MAX_TEST_SHARE}, not {self.test_share}.")
        if self.min_precision is not None and not 0 <= self.min_precision <= 1:
            raise InputError(f"--min-precision must be from 0 to 1, not {self.min_precision}.")
        if self.with_pairs and (self.frequent_only or self.min_precision is not None):
            raise InputError("--pairs cannot go with --frequent-only or --min-precision, which would drop every pair.")

    def accepts(self, pattern: str) -> bool:
        return self.min_precision is None or PRECISION_OF_CUE.get(pattern, -1) >= self.min_precision

    @property
    def frequent_count(self) -> int:
        return self.min_term_count or _PAPER_TERM_COUNT

    def label_count(self, training_lists: int) -> int:
        """The training lists that a label must be in. Small corpora keep every term; large ones can ask for more."""
        if self.frequent_only:
            return 1
        return self.min_term_count or 1 + sum(training_lists >= size for size in (20_000, 100_000, 200_000, 400_000))

    def explain_loss(self, dropped: Mapping[str, int]) -> None:
        """For a dataset with no row: raise if that is this selection's doing."""
        if dropped.get(INFREQUENT):
            raise InputError(
                f"None of {dropped[INFREQUENT]:,} lists has three terms that are in {self.frequent_count} lists or "
                "more. Lower --min-term-count, or give more data."
            )
        if dropped.get(IMPRECISE):
            raise InputError(
                f"No list has a Hearst pattern with a precision of {self.min_precision} or more. "
                "Lower --min-precision, or give more data."
            )


# Han et al. (2020), "Dataset Processing".
PAPER_SELECTION = Selection(
    _PAPER_TERM_COUNT, min_precision=0.5, frequent_only=True, lemmatize=True, split_by="sentence", test_share=0.2
)
