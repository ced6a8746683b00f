"""Training batches. Each is a function of the random seed and the step alone, so a run resumes exactly."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from case_hf.layers.loss import NO_LABEL, sample_negatives
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import TrainingOptions
from case_hf.training.corpus import ABSENT, Ids, TrainingLists

_NEGATIVE_POWER = 0.75
# Shares of samples that are changed to look like users' queries.
_BARE_SEED = 0.1
_DROPPED_WORD = 0.2
_OTHER_NUMBER = 0.15
_UNKNOWN_SEED = 0.01


class Draw(NamedTuple):
    """The lists of a step. Random choices are made for them all, so that they do not depend on who takes which."""

    lists: NDArray[np.int64]
    members: Ids  # (lists, places)
    is_seed: NDArray[np.bool_]  # (lists, places)
    random: np.random.Generator


class Batches(ABC):
    def __init__(self, lists: TrainingLists, options: TrainingOptions) -> None:
        self.lists, self.negatives, self.random_seed = lists, options.negatives, options.random_seed
        self.batch_size = options.lists_per_step(len(lists))
        self.steps_per_epoch = -(-len(lists) // self.batch_size)
        self.can_be_seed = np.ones(len(lists.label), dtype=bool)  # by spelling
        weights = torch.from_numpy(lists.term_counts).double() ** _NEGATIVE_POWER
        self._probabilities = weights / weights.sum()
        self._order = lru_cache(maxsize=1)(self._shuffle)

    def _shuffle(self, epoch: int) -> NDArray[np.int64]:
        return np.random.default_rng([self.random_seed, 0, epoch]).permutation(len(self.lists))

    def chosen(self, step: int) -> NDArray[np.int64]:
        """The lists of a step. Every list comes once an epoch."""
        epoch, position = divmod(step, self.steps_per_epoch)
        return self._order(epoch)[position * self.batch_size : (position + 1) * self.batch_size]

    def at(self, step: int, part: int = 0, parts: int = 1) -> tuple[dict[str, Any], float]:
        """One part of a step as model arguments, and its share of the step's queries."""
        random, chosen = np.random.default_rng([self.random_seed, 1, step]), self.chosen(step)
        members = self.lists.members[chosen]
        term_ids = np.where(members == ABSENT, NO_LABEL, self.lists.label[members])
        is_label = term_ids != NO_LABEL
        is_seed = (members != ABSENT) & self.can_be_seed[members] & (is_label.sum(1, keepdims=True) > is_label)

        # A part with no list left repeats one at no weight, since all processes must take part in every step.
        mine = slice(part, None, parts) if part < len(chosen) else slice(1)
        share = is_seed[part::parts].sum() / max(is_seed.sum(), 1)
        rows, places = is_seed[mine].nonzero()
        labels = term_ids[mine][rows]
        labels[np.arange(len(rows)), places] = NO_LABEL
        generator = torch.Generator().manual_seed(int(random.integers(2**63)))
        batch = self._inputs(Draw(chosen, members, is_seed, random), mine)
        batch["labels"] = torch.from_numpy(labels).long()
        batch["negatives"] = sample_negatives(self._probabilities, self.negatives, generator)
        return batch, float(share)

    @abstractmethod
    def _inputs(self, draw: Draw, mine: slice) -> dict[str, Any]:
        """The model's inputs for the seeds of the lists `mine`, by list and then by place."""


class TokenBatches(Batches):
    """For word-level encoders: each sentence once, with all its seeds."""

    def __init__(self, lists: TrainingLists, tokenizer: CaseTokenizer, options: TrainingOptions) -> None:
        super().__init__(lists, options)
        self._pad, self._unk = tokenizer.pad_token_id, tokenizer.unk_token_id
        self._augment = options.augment

    def _sometimes(self, share: float, draw: Draw, shape: int | tuple[int, ...]) -> NDArray[np.bool_]:
        return draw.random.random(shape) < share * self._augment

    def _inputs(self, draw: Draw, mine: slice) -> dict[str, Any]:
        left, right = self._contexts(draw)
        return self._pack(left[mine], self._seeds(draw)[mine], right[mine])

    def _contexts(self, draw: Draw) -> tuple[Ids, Ids]:
        sides = np.stack([self.lists.left[draw.lists], self.lists.right[draw.lists]])
        sides[:, self._sometimes(_BARE_SEED, draw, len(draw.lists))] = ABSENT
        sides[self._sometimes(_DROPPED_WORD, draw, sides.shape)] = ABSENT
        return sides[0], sides[1]

    def _seeds(self, draw: Draw) -> Ids:
        """Tokens `(lists, places, tokens)`."""
        _, members, is_seed, _ = draw
        is_changed = self._sometimes(_OTHER_NUMBER, draw, members.shape)
        spellings = np.where(is_changed, self.lists.other_number[members], members)
        tokens = self.lists.tokens[spellings]
        hidden = self._sometimes(_UNKNOWN_SEED, draw, members.shape)
        tokens[hidden] = ABSENT
        tokens[hidden, 0] = self._unk
        tokens[~is_seed] = ABSENT
        return tokens

    def _pack(self, left: Ids, seeds: Ids, right: Ids) -> dict[str, Any]:
        """Lay each sentence out with all its seeds, numbered, and close the gaps."""
        numbers = (seeds[..., 0] != ABSENT).cumsum(1).repeat(seeds.shape[2], axis=1)
        ids = np.concatenate([left, seeds.reshape(len(seeds), -1), right], axis=1)
        numbers = np.concatenate([np.zeros_like(left), numbers, np.zeros_like(right)], axis=1)
        is_real = ids != ABSENT
        lengths = is_real.sum(1, keepdims=True)
        attention_mask = np.arange(lengths.max()) < lengths
        input_ids, seed_mask = np.full(attention_mask.shape, self._pad), np.zeros(attention_mask.shape, np.int64)
        input_ids[attention_mask], seed_mask[attention_mask] = ids[is_real], numbers[is_real]
        arrays = {"input_ids": input_ids, "attention_mask": attention_mask, "seed_mask": seed_mask}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}
