"""Look words up in a thesaurus."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from case_hf.errors import InputError
from case_hf.hub import PrivatePush
from case_hf.loading import looks_local
from case_hf.options import positive
from case_hf.outputs import staged_folder
from case_hf.queries import MAX_SEED_CHARS, Query
from case_hf.ranking import distinct_terms, variant_of
from case_hf.terms import head_position, term_key, tidy
from case_hf.thesaurus.storage import INDEX_FILE, VECTORS_FILE, Entries, read_entries, write_entries

_CONTEXTS_SHOWN = 5


class SharedContext(TypedDict):
    context: str
    weight: float  # its part of the pair's score


class Synonym(TypedDict):
    term: str
    score: float  # from 0 to 1
    contexts: NotRequired[list[SharedContext]]


class Thesaurus(PrivatePush):
    """Nouns as sparse vectors of their contexts. `ThesaurusBuilder` makes one."""

    def __init__(self, entries: Entries) -> None:
        self.entries, self.words = entries, entries.words
        self._by_context = entries.vectors.T.tocsr()
        self._row_of = {word.lower(): row for row, word in enumerate(self.words)}

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike, **hub_options: Any) -> "Thesaurus":
        """From a folder or a Hub id. `hub_options` are those of `hf_hub_download`, such as `revision`."""
        if not isinstance(name, str) or looks_local(name):
            if not Path(name).is_dir():
                raise InputError(f"{name} is not a folder. Give one that `case-hf thesaurus build` wrote, or a Hub id.")
            return cls(read_entries(Path(name) / INDEX_FILE, Path(name) / VECTORS_FILE))
        try:
            files = [Path(hf_hub_download(name, file, **hub_options)) for file in (INDEX_FILE, VECTORS_FILE)]
        except Exception as error:  # the Hub client and the HTTP library share no base class
            raise InputError(
                f"Cannot load the thesaurus {name}: {error}\nCheck the name and your connection."
            ) from error
        return cls(read_entries(*files))

    def _save(self, save_directory: str | os.PathLike) -> None:  # type: ignore[override]
        with staged_folder(Path(save_directory)) as folder:
            write_entries(self.entries, folder)

    @cached_property
    def _row_of_key(self) -> dict[str, int]:
        return {term_key(word): row for row, word in reversed(list(enumerate(self.words)))}

    def find(self, word: str) -> int | None:
        """The row of a word in any case or number. Of two forms that the parser kept apart, the commoner's."""
        return self._row_of_key.get(term_key(word))

    def _require(self, word: str) -> int:
        if not isinstance(word, str) or not 0 < len(word.strip()) <= MAX_SEED_CHARS:
            raise InputError(f"Give one noun, as text of 1 to {MAX_SEED_CHARS} characters.")
        if (row := self.find(word)) is None:
            close = [
                self.words[self._row_of[match]] for match in get_close_matches(tidy(word).lower(), self._row_of, 5, 0.7)
            ]
            hint = f"Close spellings: {', '.join(close)}." if close else "It holds its corpus's common one-word nouns."
            raise InputError(f"The thesaurus lacks {word!r}. {hint}")
        return row

    def similarities(self, row: int) -> NDArray[np.float32]:
        """One word's similarity to every word."""
        return (self.entries.vectors[[row]] @ self._by_context).toarray()[0]

    def _nearest(self, row: int, top_k: int) -> list[tuple[str, float]]:
        scores = self.similarities(row)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        return distinct_terms(
            ((self.words[i], min(float(scores[i]), 1)) for i in order), variant_of(self.words[row]), top_k
        )

    def query(self, word: str, top_k: int = 10, explain: bool = False) -> list[Synonym]:
        """The nearest nouns, best first. With `explain`, each has the contexts that weigh most in its score."""
        nearest = self._nearest(row := self._require(word), positive("top_k", top_k))
        synonyms = [Synonym(term=term, score=score) for term, score in nearest]
        for synonym in synonyms if explain else ():
            synonym["contexts"] = self._shared(row, self._row_of[synonym["term"].lower()], _CONTEXTS_SHOWN)
        return synonyms

    def shared_contexts(self, word: str, other: str, top_k: int | None = None) -> list[SharedContext]:
        """The contexts of both words, weightiest first. All their weights add up to the pair's score."""
        return self._shared(self._require(word), self._require(other), top_k)

    def _shared(self, row: int, other: int, top_k: int | None) -> list[SharedContext]:
        both = self.entries.vectors[[row]] * self.entries.vectors[[other]]
        order = np.argsort(-both.data, kind="stable")[:top_k]
        return [
            SharedContext(context=self.entries.contexts[both.indices[i]], weight=float(both.data[i])) for i in order
        ]

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        """As a ranker for the common evaluator. The sentence is ignored, and a phrase stands for its head word."""
        rankings = []
        for query in queries:
            words = query.seed.split()
            row = next(
                (row for row in map(self.find, (query.seed, words[head_position(words)])) if row is not None), None
            )
            rankings.append([] if row is None else [term for term, _ in self._nearest(row, top_k)])
        return rankings
