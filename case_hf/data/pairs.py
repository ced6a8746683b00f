"""Lists of two ("salt and pepper"). No comma bounds their items, so both must be terms that longer lists hold."""

import re
from collections.abc import Iterator, Mapping, Sequence

from case_hf.data.phrases import NOUNS, Phrase, is_name, phrase_after, phrase_before
from case_hf.data.screening import awaits_verb, is_filler, is_modifier, opens_clause
from case_hf.data.words import Tokens
from case_hf.terms import term_key

PAIR = "pair"
_MIN_EVIDENCE = 2
_CONJUNCTION = re.compile(rf"(?<=[{NOUNS}])&(?!d?o)")


def find_pairs(tokens: Tokens) -> Iterator[tuple[list[Phrase], list[Phrase]]]:
    """The readings of each pair's two items, the longest first."""
    tags = tokens.tags
    for match in _CONJUNCTION.finditer(tags):
        first = phrase_before(tokens, match.start())
        is_subject = first is not None and awaits_verb(tokens, first.start)
        last = phrase_after(tokens, match.end(), is_subject)
        if first is None or last is None or is_filler(tokens, last) or is_modifier(tokens, first):
            continue
        are_verbs = tags[first.start - 1 : first.start] in ("t", "m", "r") and tags[first.start] in "BZJ"
        # Unlike in a longer list, a bare "and" often joins two clauses.
        if are_verbs or opens_clause(tokens, last, ",&", is_subject):
            continue
        # Common nouns may share a modifier or a head: "fresh [milk] and [egg] products". A name is all or nothing.
        firsts = [Phrase(i, first.end) for i in range(*first) if i == first.start or tags[i - 1 : i + 1] != "CC"]
        lasts = [Phrase(last.start, i) for i in range(last.end, last.start, -1) if tags[i - 1 : i + 1] != "CC"]
        lasts = [phrase for phrase in lasts if is_name(tokens, phrase) == is_name(tokens, first)]
        if lasts:
            yield firsts, lasts


def known_reading(readings: Sequence[str], listed: Mapping[str, int]) -> int | None:
    """The first reading that the corpus lists between commas."""
    return next((i for i, term in enumerate(readings) if listed.get(term_key(term), 0) >= _MIN_EVIDENCE), None)
