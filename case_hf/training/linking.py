"""Give a trained network links: bonuses for the pairs that the lists hold more often than it expects.

With `n` lists of a seed, `c` of them with a term, and the network's probability `p` of that term for the bare seed as a
prior, the term becomes `1 + c / (strength * p)` times as likely. A bonus multiplies what the network says in a
sentence, so the sentence still chooses the sense, where a mixture with the counts would leak the other ones.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from case_hf.layers.loss import NO_LABEL
from case_hf.modeling import CaseModel
from case_hf.queries import Query
from case_hf.tokenization import CaseTokenizer
from case_hf.training.corpus import ABSENT, TrainingLists

# The prior's strength, in lists. It grows with the seed's lists, since the network knows a common seed better.
_STRENGTH, _STRENGTH_PER_LIST = 4.0, 0.4
# The network has learned from the same lists, so the full bonus would count them twice.
_BONUS_WEIGHT = 0.6
# It is also too sure of rare terms, and links add to that. Both weights were chosen on validation lists.
_FREQUENCY_WEIGHT = 0.2
_SEEDS_AT_ONCE = 256


def _pair_counts(lists: TrainingLists, num_terms: int) -> tuple[Tensor, Tensor, Tensor]:
    """Seeds, terms and counts, in order of seed. Each list shares out one count among a seed's neighbours."""
    term_ids = np.where(lists.members == ABSENT, NO_LABEL, lists.label[lists.members]).astype(np.int64)
    shares, is_label = 1 / ((lists.members != ABSENT).sum(1) - 1), term_ids != NO_LABEL
    rows, firsts, seconds = (
        is_label[:, :, None] & is_label[:, None] & ~np.eye(term_ids.shape[1], dtype=bool)
    ).nonzero()
    pairs, positions = np.unique(term_ids[rows, firsts] * num_terms + term_ids[rows, seconds], return_inverse=True)
    seeds, terms = map(torch.from_numpy, divmod(pairs, num_terms))
    return seeds, terms, torch.from_numpy(np.bincount(positions, shares[rows])).float()


def _bare_probabilities(model: CaseModel, tokenizer: CaseTokenizer, seeds: Tensor, terms: Tensor) -> Iterator[Tensor]:
    distinct, sizes = seeds.unique_consecutive(return_counts=True)
    done = 0
    for start in tqdm(range(0, len(distinct), _SEEDS_AT_ONCE), "Linking terms", leave=False, disable=None):
        chosen, counts = distinct[start : start + _SEEDS_AT_ONCE], sizes[start : start + _SEEDS_AT_ONCE]
        inputs = tokenizer.encode_queries([Query("", tokenizer.terms[i], "") for i in chosen.tolist()], window=0)
        logits = model(**inputs.to(model.device)).logits
        rows, columns = torch.repeat_interleave(counts), terms[done : done + int(counts.sum())]
        yield logits.softmax(1)[rows, columns].cpu()
        done += len(columns)


@torch.no_grad()
def link_terms(model: CaseModel, tokenizer: CaseTokenizer, lists: TrainingLists, inherited: Sequence[Tensor]) -> None:
    """Fill the model's room for links. `inherited` ones, of the model in --from, stay unless new ones replace them."""
    assert model.links is not None
    num_terms = len(tokenizer.terms)
    model.links.starts.zero_()
    seeds, terms, counts = _pair_counts(lists, num_terms)
    expected = torch.cat([counts[:0], *_bare_probabilities(model.eval(), tokenizer, seeds, terms)]).clamp(min=1e-12)
    totals = seeds.bincount(counts)[seeds]
    gains = counts / (_STRENGTH + _STRENGTH_PER_LIST * totals)
    # A common seed is asked about more often, but its many weak links change no answer.
    kept = (gains * totals**0.25).argsort(descending=True, stable=True)[: model.config.num_links - len(inherited[0])]
    links = [part[kept] for part in (seeds, terms, _BONUS_WEIGHT * torch.log1p(gains / expected))]
    inherited = [part.cpu() for part in inherited]
    stays = ~torch.isin(inherited[0] * num_terms + inherited[1], links[0] * num_terms + links[1])
    model.links.fill(*(torch.cat([new, old[stays]]) for new, old in zip(links, inherited, strict=True)))
    log_counts = torch.from_numpy(lists.term_counts).clamp(min=1).log()
    model.terms.biases.weight += _FREQUENCY_WEIGHT * log_counts[:, None].to(model.terms.biases.weight)
