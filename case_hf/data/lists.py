"""Find the lists of noun phrases in a sentence."""

import re
from collections import Counter
from typing import NamedTuple

from case_hf.data.chains import Stretch, find_chains
from case_hf.data.cues import PLAIN, Cue, closing_cue, cue_ending_at
from case_hf.data.edges import first_item, last_item
from case_hf.data.pairs import PAIR, find_pairs
from case_hf.data.phrases import Phrase, lead_start, phrase_before
from case_hf.data.places import address_parts, joined_names
from case_hf.data.screening import awaits_verb, fault_of, is_filler, is_modifier, is_stray_first, opens_clause
from case_hf.data.words import Tokens, tokenize

MIN_TERMS = 3
Span = tuple[int, int]

_SEPARATORS = (",", ";", "/", " and ", " or ", " nor ", " as well as ")
_NAME_JOINT = re.compile(r"(?<=C)&(?=C)|(?<!/C)(?<=C)/(?=C(?!/))")


class FoundList(NamedTuple):
    """A list in a sentence. Spans are character offsets."""

    readings: list[list[Span]]  # for each item, its possible spans, the likeliest first
    certain: list[Span]  # the items that stand between two separators
    pattern: str
    hypernym: Span | None
    cue_span: Span | None


class _Slot(NamedTuple):
    separator: str
    readings: list[Phrase]
    certain: bool


def find_lists(sentence: str, dropped: Counter[str], with_pairs: bool = False) -> list[FoundList]:
    """The lists of three or more terms, in order. Candidates that are turned down are counted in `dropped`."""
    if sum(map(sentence.count, _SEPARATORS)) < (1 if with_pairs else MIN_TERMS - 1):
        return []
    found: list[FoundList] = []
    levels = [_join_names(tokens) for tokens in tokenize(sentence)]
    for tokens in levels:
        taken = 0
        for chain in find_chains(tokens):
            result = _read_chain(sentence, tokens, chain, taken)
            if isinstance(result, FoundList):
                taken = result.readings[-1][0][1]
                found.append(result if tokens is levels[-1] else _with_outer_hypernym(result, tokens, levels[-1]))
            elif result:
                dropped[result] += 1
    if with_pairs:
        found += _pairs_outside(found, levels)
    return sorted(found, key=lambda one: one.readings)


def _pairs_outside(lists: list[FoundList], levels: list[Tokens]) -> list[FoundList]:
    taken = [(found.readings[0][0][0], found.readings[-1][0][1]) for found in lists]
    pairs = [
        [[_characters(tokens, phrase) for phrase in item] for item in pair]
        for tokens in levels
        for pair in find_pairs(tokens)
    ]
    return [
        FoundList([first, last], [], PAIR, None, None)
        for first, last in pairs
        if not any(start < last[0][1] and first[0][0] < end for start, end in taken)
    ]


def _join_names(tokens: Tokens) -> Tokens:
    """Keep "Trinidad and Tobago" and "AC/DC" in one piece."""
    tags = tokens.tags
    for match in _NAME_JOINT.finditer(tags):
        i = match.start()
        if tags[i] == "/" or (tokens.words[i - 1], tokens.words[i + 1]) in joined_names():
            tags = f"{tags[:i]}n{tags[i + 1 :]}"
    return tokens if tags is tokens.tags else Tokens(tokens.words, tokens.spans, tags)


def _with_outer_hypernym(found: FoundList, aside: Tokens, outer: Tokens) -> FoundList:
    """In "metals (e.g. tin, lead and zinc)" the cue is inside the brackets and its hypernym before them."""
    cue = next((cue for end in (1, 2) if end < len(aside.tags) and (cue := cue_ending_at(aside, end))), None)
    before = sum(end <= aside.spans[0][0] for _, end in outer.spans) - 1
    hypernym = phrase_before(outer, before) if cue and not cue.span.start and found.pattern == PLAIN else None
    if cue is None or hypernym is None:
        return found
    span = _characters(outer, hypernym)
    return found._replace(pattern=cue.pattern, hypernym=span, cue_span=(span[0], _characters(aside, cue.span)[1]))


def _characters(tokens: Tokens, phrase: Phrase) -> Span:
    return tokens.spans[phrase.start][0], tokens.spans[phrase.end - 1][1]


def _items(sentence: str, tokens: Tokens, chain: list[Stretch], taken: int) -> tuple[list[_Slot], Cue | None, bool]:
    """A chain's items, its cue, and whether a conjunction joins the last item. Characters up to `taken` are in use."""
    opening, *middle, closing = chain
    inner = [_Slot(stretch.separator, [stretch.item.term], certain=True) for stretch in middle if stretch.item]
    phrases = [slot.readings[0] for slot in inner]
    joined = "&" in closing.separator

    first = first_item(tokens, opening.start, opening.end, phrases)
    is_subject = awaits_verb(tokens, first[0].start if first else opening.end)
    cue = closing_cue(tokens, closing.start - 1, is_subject) if joined else None
    last = [] if cue else last_item(tokens, closing.start, [*first[:1], *phrases], is_subject)
    if last and opens_clause(tokens, last[0], closing.separator, is_subject):
        last, joined = [], False
    if first and (
        tokens.spans[first[0].start][0] < taken
        or is_stray_first(tokens, first[0], [*phrases, *last[:1]], middle[0].separator)
    ):
        first = []

    slots = [_Slot("", first, certain=False), *inner, _Slot(closing.separator, last, certain=False)]
    slots = [slot for slot in slots if slot.readings and not is_filler(tokens, slot.readings[0])]
    if slots and cue is None:
        cue = cue_ending_at(tokens, lead_start(tokens, slots[0].readings[0].start))
    return slots, cue, joined


def _needs_no_conjunction(sentence: str, tokens: Tokens, chain: list[Stretch], phrases: list[Phrase]) -> bool:
    before, after = tokens.tags[: phrases[0].start][-1:], tokens.tags[phrases[-1].end :][:2]
    trails_off = "e" in after or sentence.startswith("..", _characters(tokens, phrases[-1])[1])
    is_set_off = before in ("", ":") and after[:1] in ("", ".", ":")
    return trails_off or is_set_off or len(phrases) > 4 or all(stretch.separator == "/" for stretch in chain[1:])


def _read_chain(sentence: str, tokens: Tokens, chain: list[Stretch], taken: int) -> FoundList | str | None:
    """The list that a chain holds, or why it is dropped; None if it never looked like one."""
    slots, cue, joined = _items(sentence, tokens, chain, taken)
    if len(slots) < MIN_TERMS:
        return None
    phrases = [slot.readings[0] for slot in slots]
    if not (joined or cue or _needs_no_conjunction(sentence, tokens, chain, phrases)):
        return "commas with no conjunction or cue"
    if fault := fault_of(tokens, phrases, [slot.separator for slot in slots[1:]], cue is not None):
        return fault

    slots = [slot for slot in slots if not is_modifier(tokens, slot.readings[0])]
    spans = [[_characters(tokens, phrase) for phrase in slot.readings] for slot in slots]
    terms = [sentence[start:end] for (start, end), *_ in spans]
    addresses = address_parts(terms, [tokens.tags[slot.readings[0].start - 1] == "," for slot in slots])
    kept = [i for i in range(len(slots)) if i not in addresses]
    if len(kept) < MIN_TERMS:
        return "addresses" if addresses else "adjectives"

    found = FoundList([spans[i] for i in kept], [spans[i][0] for i in kept if slots[i].certain], PLAIN, None, None)
    # With no class before it, "like" is no cue: "they look like plums".
    if cue is None or cue.hypernym is None:
        return found
    hypernym, cue_span = _characters(tokens, cue.hypernym), _characters(tokens, cue.span)
    return found._replace(pattern=cue.pattern, hypernym=hypernym, cue_span=cue_span)
