"""Choose the terms that a model ranks, and how each is spelt."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from case_hf.terms import is_plural, term_key, tidy

# Two forms of one key are different terms when the cosine of their list-mates is below this.
_SAME_COMPANY = 0.25
_MIN_COUNT_TO_STAND_APART = 3
_MIN_SINGULAR_SHARE = 0.02
# Plurals that English treats as words of their own.
_OWN_SINGULARS = frozenset({"data", "media", "people"})


class Labels(NamedTuple):
    terms: list[str]  # most frequent first
    counts: Sequence[float]
    id_of: dict[str, int]  # by spelling, as written in the lists


@dataclass
class _Form:
    """Spellings that are surely one term: all the lower-case ones of a key, or one capitalised name."""

    spellings: Counter[str] = field(default_factory=Counter)
    company: Counter[str] = field(default_factory=Counter)


def _form_name(spelling: str) -> str:
    # A name keeps its number: "Williams" is no plural of "William".
    return "" if spelling[0].islower() else "plural name" if is_plural(spelling) else "name"


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    shared = sum(math.sqrt(count * b[key]) for key, count in a.items() if key in b)
    return shared / math.sqrt(a.total() * b.total() or 1)


def _display(spellings: Counter[str]) -> str:
    """The usual spelling. A common noun is shown in the singular, if people list it that way too."""
    (usual, usual_count), *_ = ranked = spellings.most_common()
    if usual[0].islower() and is_plural(usual) and usual not in _OWN_SINGULARS:
        for spelling, count in ranked:
            if spelling[0].islower() and not is_plural(spelling) and count >= _MIN_SINGULAR_SHARE * usual_count:
                return tidy(spelling)
    return tidy(usual)


def _merge(forms: list[_Form], min_count: int) -> list[Counter[str]]:
    """ "Physics" keeps the company of "physics", and joins it. "Turkey" and "turkey" stay apart."""
    kept: list[_Form] = []
    for form in sorted(forms, key=lambda form: -form.spellings.total()):
        likeness = [_cosine(form.company, other.company) for other in kept]
        is_rare = form.spellings.total() < max(min_count, _MIN_COUNT_TO_STAND_APART)
        if kept and (is_rare or max(likeness) >= _SAME_COMPANY):
            kept[likeness.index(max(likeness))].spellings.update(form.spellings)
        else:
            kept.append(form)
    return [form.spellings for form in kept]


def choose_labels(lists: Sequence[Sequence[str]], opens_sentence: Sequence[bool], min_count: int) -> Labels:
    """The terms in at least `min_count` lists. Where a list `opens_sentence`, its first capital means nothing."""
    written: Counter[str] = Counter()
    opening: Counter[str] = Counter()
    in_lists: Counter[str] = Counter()
    for terms, opens in zip(lists, opens_sentence, strict=True):
        written.update(terms[opens:])
        opening.update(terms[:opens])
        in_lists.update(set(map(term_key, terms)))

    forms: dict[str, dict[str, _Form]] = defaultdict(lambda: defaultdict(_Form))
    for spelling, count in written.items():
        if in_lists[key := term_key(spelling)] >= min_count:
            forms[key][_form_name(spelling)].spellings[spelling] = count
    contested = {key for key, by_name in forms.items() if len(by_name) > 1}
    for terms, opens in zip(lists, opens_sentence, strict=True):
        keys = list(map(term_key, terms))
        for term, key in zip(terms[opens:], keys[opens:], strict=True):
            if key in contested:
                forms[key][_form_name(term)].company.update(other for other in keys if other != key)

    groups = {key: _merge(list(by_name.values()), min_count) for key, by_name in forms.items()}
    for spelling, count in opening.items():
        if in_lists[key := term_key(spelling)] >= min_count and key not in forms:
            groups.setdefault(key, [Counter()])[0][spelling] = count
    ordered = sorted((group for merged in groups.values() for group in merged), key=lambda group: -group.total())
    id_of = {spelling: i for i, group in enumerate(ordered) for spelling in group}
    first_of_key = {term_key(next(iter(group))): i for i, group in reversed(list(enumerate(ordered)))}
    for spelling in opening:
        if spelling not in id_of and term_key(spelling) in first_of_key:
            id_of[spelling] = id_of.get(spelling[0].lower() + spelling[1:], first_of_key[term_key(spelling)])
    return Labels([_display(group) for group in ordered], [group.total() for group in ordered], id_of)
