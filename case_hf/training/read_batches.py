"""Training batches for the transformer encoder, cut from what it has read."""

from typing import Any

import numpy as np
import torch

from case_hf.layers.inputs import Readings
from case_hf.layers.loss import NO_LABEL
from case_hf.lexicon import NO_TERM
from case_hf.terms import is_capitalized
from case_hf.tokenization import MAX_SEED_TOKENS, CaseTokenizer
from case_hf.training.arguments import TrainingOptions
from case_hf.training.batches import Batches, Draw
from case_hf.training.corpus import ABSENT, TrainingLists, padded
from case_hf.training.readings import ReadingStore

# Terms too rare to be labels teach what to do with an unseen seed. There are too many to read them all.
_RARE_SEEDS_PER_TERM = 1
_LOWER_CASE = 0.15
# A seed's own vector is hidden this often, if it is in `_RARE_COUNT` lists or fewer; less often if it is common.
_HIDDEN_SEED, _RARE_COUNT = 0.2, 10


class ReadBatches(Batches):
    def __init__(
        self,
        lists: TrainingLists,
        tokenizer: CaseTokenizer,
        options: TrainingOptions,
        store: ReadingStore,
        masks_seed: bool,
    ) -> None:
        super().__init__(lists, options)
        terms = tokenizer.terms
        rare = np.random.default_rng(options.random_seed).permutation(np.flatnonzero(lists.label == NO_LABEL))
        rare = np.sort(rare[: _RARE_SEEDS_PER_TERM * len(terms)])
        self.term_readings = store.spellings(padded(tokenizer.phrase_ids(terms), MAX_SEED_TOKENS))
        self._reading_of = lists.label.copy()
        self._reading_of[rare] = len(terms) + np.arange(len(rare))
        self.can_be_seed = self._reading_of != NO_LABEL

        self._spellings = None
        if masks_seed:
            masks = np.full_like(lists.left[:, :1], tokenizer.mask_token_id)
            self.contexts = store.contexts(lists.left, masks, lists.right)
            self._spellings = np.concatenate(
                [self.term_readings, *([store.spellings(lists.tokens[rare])] if len(rare) else [])]
            )
        else:
            is_seed = (lists.members != ABSENT) & self.can_be_seed[lists.members]
            rows, self._context_of = is_seed.nonzero()[0], is_seed.cumsum().reshape(is_seed.shape) - 1
            self.contexts = store.contexts(lists.left[rows], lists.tokens[lists.members[is_seed]], lists.right[rows])

        # By spelling: as written, and in lower case.
        self._term_ids = np.full((len(lists.label), 2, 3), NO_TERM, dtype=np.int32)
        self._is_capitalized = np.zeros((len(lists.label), 2), dtype=bool)
        for number in np.flatnonzero(self.can_be_seed):
            forms = lists.spellings[number], lists.spellings[number].lower()
            self._term_ids[number] = [tokenizer.lexicon.seed_terms(form) for form in forms]
            self._is_capitalized[number] = list(map(is_capitalized, forms))

    def _inputs(self, draw: Draw, mine: slice) -> dict[str, Any]:
        is_lowered = draw.random.random(len(draw.lists)) < _LOWER_CASE
        luck = draw.random.random(draw.members.shape)
        rows, places = draw.is_seed[mine].nonzero()
        spellings, forms = draw.members[mine][rows, places], is_lowered[mine][rows].astype(int)

        term_ids = self._term_ids[spellings, forms]
        rarity = np.minimum(1, _RARE_COUNT / self.lists.term_counts[term_ids[:, 0]]) ** 0.5
        term_ids[luck[mine][rows, places] < _HIDDEN_SEED * rarity, :2] = NO_TERM
        if self._spellings is None:
            parts = [self.contexts[self._context_of[draw.lists[mine][rows], places]], np.arange(len(rows))]
        else:
            parts = [self.contexts[draw.lists[mine]], rows, self._spellings[self._reading_of[spellings]]]
        return {
            "readings": Readings(*map(torch.from_numpy, parts)),
            "seed_term_ids": torch.from_numpy(term_ids).long(),
            "seed_is_capitalized": torch.from_numpy(self._is_capitalized[spellings, forms]),
        }
