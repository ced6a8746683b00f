"""Build thesauri from a parsed corpus."""

from functools import cache, partial

import numpy as np
from scipy import sparse

from case_hf.errors import InputError
from case_hf.thesaurus.contexts import context_kinds, context_name, count_contexts
from case_hf.thesaurus.lookup import Thesaurus
from case_hf.thesaurus.storage import Entries
from case_hf.thesaurus.trees import Treebank
from case_hf.thesaurus.weighting import WEIGHTINGS

DEFAULT_CONTEXTS, DEFAULT_WEIGHTING, DEFAULT_MIN_COUNT = "dep12", "ppmi", 5


class ThesaurusBuilder:
    """Counts each kind of context once, however many thesauri it builds."""

    def __init__(self, bank: Treebank) -> None:
        self._bank, self._counts = bank, cache(partial(count_contexts, bank))
        self._frequencies = np.bincount(bank.lemma[bank.is_noun], minlength=len(bank.lemmas))

    def build(
        self, contexts: str = DEFAULT_CONTEXTS, weighting: str = DEFAULT_WEIGHTING, min_count: int = DEFAULT_MIN_COUNT
    ) -> Thesaurus:
        """Words and contexts whose counts add up to less than `min_count` are dropped: the paper's t_f."""
        if weighting not in WEIGHTINGS:
            raise InputError(f"Unknown weighting {weighting!r}. Choose from: {', '.join(WEIGHTINGS)}.")
        bank, parts = self._bank, list(map(self._counts, context_kinds(contexts)))
        counts = sparse.hstack([part.matrix for part in parts], format="csr")
        rows, columns = (np.flatnonzero(counts.sum(axis) >= max(min_count, 1)) for axis in (1, 0))
        rows = rows[np.argsort(-self._frequencies[rows], kind="stable")]
        counts = counts[rows][:, columns]
        has_word, has_context = counts.sum(1) > 0, counts.sum(0) > 0
        counts, rows, columns = counts[has_word][:, has_context], rows[has_word], columns[has_context]
        if len(rows) < 2:
            raise InputError(
                f"The corpus is too small: fewer than two nouns have a context that occurs {min_count} times. "
                "Give more text, or a lower --min-count."
            )
        kinds = np.repeat(np.arange(len(parts)), [len(part.codes) for part in parts])[columns].tolist()
        codes = np.concatenate([part.codes for part in parts])[columns].tolist()
        entries = Entries(
            words=[bank.spellings[row] for row in rows],
            frequencies=self._frequencies[rows],
            contexts=[context_name(bank, parts[kind].kind, code) for kind, code in zip(kinds, codes, strict=True)],
            vectors=WEIGHTINGS[weighting](counts, np.array([part.steps for part in parts])[kinds]),
            settings={
                "contexts": contexts,
                "weighting": weighting,
                "min_count": min_count,
                "corpus_words": int(bank.is_word.sum()),
                "co_occurrences": counts.nnz,
                "sources": list(bank.sources),
            },
        )
        return Thesaurus(entries)
