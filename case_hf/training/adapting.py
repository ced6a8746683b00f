"""Start from a saved model, and give it the terms and words of a new corpus."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from case_hf.configuration import CaseConfig
from case_hf.data.folder import ListRow
from case_hf.errors import InputError
from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.modeling import CaseModel
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.queries import Query
from case_hf.terms import is_capitalized
from case_hf.tokenization import CaseTokenizer, word_level_backend
from case_hf.training.arguments import TrainingOptions, flag
from case_hf.training.corpus import word_vocabulary
from case_hf.training.labels import Labels

# Terms that the new corpus lacks must be drawn as negatives too, or they would never make way for its own.
_INHERITED_SHARE = 0.25
_REHEARSAL_SHARE, _MAX_REHEARSED_LISTS = 0.25, 50_000


def check_options_fit(options: TrainingOptions, config: CaseConfig) -> None:
    fixed = {
        "encoder": config.context_encoder,
        "attention": config.attention,
        "backbone": config.backbone_name,
        "hidden_size": config.hidden_size,
        "context_window": config.context_window,
    }
    for name, value in fixed.items():
        if getattr(options, name) not in (None, value):
            raise InputError(f"The model in --from has {flag(name)} {value}, which cannot change. Leave that flag out.")


def _frequencies(terms: int) -> NDArray[np.float64]:
    """A saved model's terms are in order of frequency, so Zipf's law stands in for their counts."""
    weights = 1 / (np.arange(terms) + 10)
    return weights / weights.sum()


def rehearsal(old: ContextExpansionPipeline, new_lists: int, random_seed: int) -> list[ListRow]:
    """Lists that the old model makes up. Without them, it would answer every seed with the new corpus's terms."""
    random, terms = np.random.default_rng(random_seed), old.tokenizer.terms
    count = min(int(_REHEARSAL_SHARE * new_lists), _MAX_REHEARSED_LISTS)
    seeds = [terms[i] for i in random.choice(len(terms), count, p=_frequencies(len(terms)))]
    rows = []
    for seed, results in zip(seeds, old([Query("", seed, "") for seed in seeds], top_k=20), strict=True):
        # The Gumbel trick draws three terms by their scores, without replacement.
        luck = np.log([result["score"] + 1e-30 for result in results]) + random.gumbel(size=len(results))
        rows.append(ListRow("", [seed, *(results[i]["term"] for i in np.argsort(-luck)[:3])], ""))
    return rows


def merge_labels(old: Lexicon, new: Labels, rows: Sequence[ListRow]) -> Labels:
    """The old terms keep their ids, and the new ones follow."""
    terms, ids = list(old.terms), [old.find(term) for term in new.terms]
    same_case = {i for i, term in zip(ids, new.terms, strict=True) if is_capitalized(term) == is_capitalized(terms[i])}
    for number, term in enumerate(new.terms):
        # If the corpus tells "Swift" from "swift" and the model has one of them, the other is new.
        if ids[number] == NO_TERM or (
            ids[number] in same_case and is_capitalized(term) != is_capitalized(terms[ids[number]])
        ):
            ids[number] = len(terms)
            terms.append(term)
    id_of = {spelling: ids[number] for spelling, number in new.id_of.items()}
    for spelling in dict.fromkeys(term for row in rows for term in row.terms if term not in id_of):
        if (term_id := old.find(spelling)) != NO_TERM:
            id_of[spelling] = term_id

    counts = np.bincount([id_of[term] for row in rows for term in row.terms if term in id_of], minlength=len(terms))
    return Labels(terms, (counts + _INHERITED_SHARE * counts.sum() * _frequencies(len(terms))).tolist(), id_of)


def merge_lexicons(old: Lexicon, new: Lexicon) -> Lexicon:
    ids = old.hypernyms.keys() | new.hypernyms.keys()
    hypernyms = {i: sorted({*old.hypernyms.get(i, ()), *new.hypernyms.get(i, ())}) for i in ids}
    return Lexicon(new.terms, hypernyms, old.mass_nouns | new.mass_nouns)


@torch.no_grad()
def grow_model(
    old: CaseModel,
    old_tokenizer: CaseTokenizer,
    lexicon: Lexicon,
    rows: Sequence[ListRow],
    labels: Labels,
    links_per_term: int,
) -> tuple[CaseModel, CaseTokenizer]:
    config = copy.deepcopy(old.config)
    config.num_terms = len(lexicon.terms)
    backend, word_rows = copy.deepcopy(old_tokenizer.backend_tokenizer), None
    if old.has_open_vocabulary:
        inherited = 0 if old.links is None else int(old.links.starts[-1])
        config.num_links = inherited + links_per_term * len(set(labels.id_of.values()))
    else:
        old_words = sorted(vocabulary := old_tokenizer.get_vocab(), key=vocabulary.__getitem__)
        context_words, term_words = word_vocabulary(rows, labels, config.context_window)
        # Only the first words have context vectors, so new context words go in before the words of terms.
        first = dict.fromkeys([*old_words[: config.context_vocab_size], *context_words])
        words = {word: i for i, word in enumerate(dict.fromkeys([*first, *old_words, *term_words]))}
        config.vocab_size, config.context_vocab_size = len(words), len(first)
        backend, word_rows = word_level_backend(list(words)[2:]), torch.tensor([words[word] for word in old_words])

    model = CaseModel(config)
    weights = model.state_dict()
    for name, weight in old.state_dict().items():
        if name == "encoder.seed_words.weight":
            weights[name][word_rows] = weight
        elif not name.startswith("links."):
            weights[name][: len(weight)] = weight
    if old.links is not None and model.links is not None:
        model.links.fill(*old.links.all())
    return model, CaseTokenizer(lexicon, tokenizer_object=backend, **old_tokenizer.special_tokens_map)
