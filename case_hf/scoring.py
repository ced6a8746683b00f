"""Log-probabilities of terms for queries, steered by examples and widened by candidates."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from case_hf.errors import InputError
from case_hf.lexicon import NO_TERM
from case_hf.modeling import CaseModel
from case_hf.queries import Query
from case_hf.tokenization import CaseTokenizer

# A term is marked down once a counter-example makes it this many times less likely than the examples do, or more.
_UNLIKE_ODDS = 50
_PHRASES_AT_ONCE = 1024
_MAX_NAMES_SHOWN = 10


class UnknownSeedWarning(UserWarning):
    """The model has a vector for no word of the seed."""


@dataclass(frozen=True)
class Steering:
    like: tuple[str, ...] = ()
    unlike: tuple[str, ...] = ()

    def rows(self, queries: Sequence[Query]) -> list[Query]:
        """Each query, followed by its sentence with each example and counter-example for the seed."""
        others = (*self.like, *self.unlike)
        return [row for query in queries for row in (query, *(replace(query, seed=other) for other in others))]


class Candidates(NamedTuple):
    """Phrases with their columns of the scores. Those that the model lacks come after its terms."""

    phrases: tuple[str, ...]
    columns: list[int]
    unseen: tuple[Tensor, Tensor] | None  # their vectors and bias


def _names(phrases: Sequence[str]) -> str:
    more = len(phrases) - _MAX_NAMES_SHOWN
    return ", ".join(map(repr, phrases[:_MAX_NAMES_SHOWN])) + (f" and {more:,} more" if more > 0 else "")


class Scorer:
    def __init__(self, model: CaseModel, tokenizer: CaseTokenizer) -> None:
        self.model, self.tokenizer = model, tokenizer

    def encode(self, queries: Sequence[Query]) -> dict[str, Tensor]:
        return dict(self.tokenizer.encode_queries(queries, self.model.config.context_window))

    def check_seeds(self, queries: Sequence[Query], steering: Steering) -> None:
        phrases = [*(query.seed for query in queries), *steering.like, *steering.unlike]
        is_known = [set(ids) != {self.tokenizer.unk_token_id} for ids in self.tokenizer.phrase_ids(phrases)]
        if unknown := [p for p, known in list(zip(phrases, is_known, strict=True))[len(queries) :] if not known]:
            raise InputError(f"The model knows no word of {_names(unknown)}. Give other examples.")
        if not all(is_known):
            message = "The model knows no word of a seed, so its answer rests on the rest of the text alone."
            warnings.warn(message, UnknownSeedWarning, stacklevel=2)

    @torch.no_grad()
    def candidates(self, phrases: Sequence[str]) -> Candidates:
        distinct = tuple(dict.fromkeys(phrases))
        column_of = {phrase: self.tokenizer.lexicon.find(phrase.strip()) for phrase in distinct}
        unseen = [phrase for phrase, column in column_of.items() if column == NO_TERM]
        if not unseen:
            return Candidates(distinct, list(column_of.values()), None)
        if not self.model.has_open_vocabulary:
            raise InputError(
                f"This model scores only its own terms, and lacks {_names(unseen)}. Leave those out, or use a model "
                "with the transformer encoder, such as the bundled one."
            )
        column_of |= {phrase: column for column, phrase in enumerate(unseen, self.model.config.num_terms)}
        parts = []
        for start in range(0, len(unseen), _PHRASES_AT_ONCE):
            inputs = self.encode([Query("", phrase.strip(), "") for phrase in unseen[start : start + _PHRASES_AT_ONCE]])
            parts.append(
                self.model.embed_phrases(**{name: part.to(self.model.device) for name, part in inputs.items()})
            )
        return Candidates(distinct, list(column_of.values()), (torch.cat([part[0] for part in parts]), parts[0][1]))

    @torch.no_grad()
    def log_probabilities(self, inputs: dict[str, Tensor], steering: Steering, candidates: Candidates | None) -> Tensor:
        """`(queries, terms + unseen candidates)`, from the encoding of `steering.rows(queries)`."""
        output = self.model(**{name: part.to(self.model.device) for name, part in inputs.items()})
        logits, terms = output.logits.float(), self.model.config.num_terms
        if candidates and candidates.unseen:
            vectors, bias = candidates.unseen
            logits = torch.cat([logits, (output.query_vectors @ vectors.T + bias).float()], dim=1)

        def normalized(scores: Tensor) -> Tensor:
            if scores.shape[-1] == terms:
                return torch.log_softmax(scores, -1, out=scores)
            return scores - scores[..., :terms].logsumexp(-1, keepdim=True)

        if steering.like or steering.unlike:
            wanted, unwanted = 1 + len(steering.like), len(steering.unlike)
            examples, counter_examples = logits.unflatten(0, (-1, wanted + unwanted)).split([wanted, unwanted], dim=1)
            # A product of the examples' distributions keeps to what they all share.
            logits = normalized(examples.mean(1))
            if unwanted:
                against = normalized(counter_examples).amax(1) + math.log(_UNLIKE_ODDS)
                logits = logits + 2 * torch.nn.functional.logsigmoid(logits - against)
        scores = normalized(logits)
        # Each unseen candidate joins the sum on its own, so that its score does not depend on the others.
        scores[:, terms:] = torch.nn.functional.logsigmoid(scores[:, terms:])
        return scores
