"""The first and last items of a list, where no comma marks the boundary.

Grammar proposes a span and its alternatives. Later, the terms that the corpus lists between commas settle the choice.
"""

import re
from collections.abc import Mapping, Sequence

from case_hf.data.cues import cue_ending_at
from case_hf.data.phrases import (
    MAX_TERM_TOKENS,
    NOUNS,
    Phrase,
    is_name,
    lead_start,
    phrase_after,
    phrase_before,
    whole_item,
    with_of_phrase,
)
from case_hf.data.words import Tokens
from case_hf.terms import term_key

# A longer reading wins when it is listed at least this often, relative to the proposed one.
_LONGER_SHARE = 0.05
_MIN_EVIDENCE = 2
_TRAILING_NAME = re.compile(r"C[Cns9]*$")
_LEADING_NAME = re.compile(r"[Cns9]*[C9]")


def first_item(tokens: Tokens, start: int, end: int, others: Sequence[Phrase]) -> list[Phrase]:
    """The readings of the item that ends the stretch `start:end`, the proposed one first."""
    tags = tokens.tags
    while end > start and tags[end - 1] in '("':
        end -= 1
    phrase = phrase_before(tokens, end, start)
    if phrase is None:
        return []
    earliest = max(start, end - MAX_TERM_TOKENS)
    for boundary in range(end - 1, earliest - 1, -1):
        opens_list = tags[boundary - 1 : boundary] == ":" or cue_ending_at(tokens, boundary)
        if opens_list and (item := whole_item(tokens, boundary, end)) and not item.has_tail:
            return [item.term]
    among_names = 2 * sum(is_name(tokens, other) for other in others) > len(others)
    if among_names and (name := _TRAILING_NAME.search(tags, phrase.start, end)):
        phrase = Phrase(name.start(), end)  # "singer [Nina Simone]"
        if tags[start : phrase.start].endswith("Cf"):
            head = tokens.words[phrase.start - 2]
            if any(head in tokens.words[other.start : other.end] for other in others):
                phrase = Phrase(phrase.start - 2, end)  # "[University of Oslo], Lund University"
    elif not among_names and (name := _LEADING_NAME.match(tags, phrase.start, end)) and name.end() < end:
        is_indefinite = tags[phrase.start - 1 : phrase.start] == "d" and tokens.words[phrase.start - 1] in ("a", "an")
        if is_indefinite:
            phrase = Phrase(name.end(), end)  # "an American [singer]"
    longer = [Phrase(i, end) for i in range(earliest, phrase.start) if tags[i] in NOUNS + "AD"]
    return [phrase, *longer]


def last_item(tokens: Tokens, start: int, others: Sequence[Phrase], awaits_verb: bool) -> list[Phrase]:
    """The readings of the item that begins at `start`, the proposed one first."""
    tags = tokens.tags
    phrase = phrase_after(tokens, start, awaits_verb)
    if phrase is None:
        return []
    if all(is_name(tokens, other) for other in others) and (name := _LEADING_NAME.match(tags, *phrase)):
        shares_head = tags[phrase.end - 1] in "SZG" or all(other.end - other.start == 1 for other in others)
        if shares_head:
            phrase = Phrase(phrase.start, name.end())  # "the Nile, Congo and [Niger] rivers"
    reach = min(len(tags), phrase.start + MAX_TERM_TOKENS)
    longer = [Phrase(phrase.start, i + 1) for i in range(phrase.end, reach) if tags[i] in NOUNS]
    if whole := with_of_phrase(tokens, phrase, awaits_verb):
        # "the size, shape and colour of leaves" shares its "of" phrase; "fever, cough and loss of smell" does not.
        shared = lead_start(tokens, others[0].start) < others[0].start or tags[phrase.end - 1] in "SZ"
        if tags[phrase.end - 1] == "C" == tags[whole.end - 1] or not (shared or "d" in tags[phrase.end : whole.end]):
            return [whole, *(reading for reading in longer if reading.end > whole.end)]
    bare_modifiers = all(other.end - other.start == 1 and tags[other.start] in "NBJ" for other in others)
    if bare_modifiers and re.fullmatch("[NBJ][SZ]", tags[phrase.start : phrase.end]):
        return [phrase, *longer, Phrase(phrase.start, phrase.end - 1)]  # "oil, gas and [coal] industries"
    return [phrase, *longer]


def choose_reading(readings: Sequence[str], listed: Mapping[str, int]) -> int:
    """Pick among an item's readings, given how often the corpus lists each term key between commas."""
    if len(readings) == 1:
        return 0
    counts = [listed.get(term_key(reading), 0) for reading in readings]
    for i in sorted(range(1, len(readings)), key=lambda i: -len(readings[i])):
        is_longer = len(readings[i]) > len(readings[0])
        if counts[i] >= _MIN_EVIDENCE and (counts[i] >= _LONGER_SHARE * counts[0] if is_longer else not counts[0]):
            return i
    return 0
