"""Cut a sentence at its commas and conjunctions, and chain the pieces that could be one list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from case_hf.data.cues import cue_ending_at
from case_hf.data.phrases import Item, whole_item
from case_hf.data.words import Tokens, can_be

_SEPARATOR = re.compile(r'[,;]"?&?|&|/')


class Stretch(NamedTuple):
    """The tokens between two separators."""

    separator: str  # the word classes of the separator before it
    start: int
    end: int
    item: Item | None  # set if the whole stretch is one noun phrase


def _middle_item(tokens: Tokens, separator: str, start: int, end: int, chain: list[Stretch]) -> Item | None:
    item = whole_item(tokens, start, end)
    if item is None:
        return None
    # ", especially cats," opens a list of its own, and "and other pets," closes one.
    if cue_ending_at(tokens, item.term.start) or "o" in tokens.tags[start : item.term.start]:
        return None
    if _is_predicate(tokens, item, start) or (separator == "&" and len(chain) == 1 and _is_verb(tokens, start - 2)):
        return None
    # Too early in a chain, the object of the preposition is more likely the first item: ", low in [fat], salt and".
    if item.has_tail and ("&" in separator or (len(chain) == 1 and not _is_cued(tokens, chain[0]))):
        return None
    return item


def _is_predicate(tokens: Tokens, item: Item, start: int) -> bool:
    """As in ", leads to pain," and ", containing large deposits,"."""
    tags = tokens.tags[start : item.term.end + 1]
    if tags[0] == "G" and item.term.end - start > 1:
        return tags[1] == "A" or not can_be(tokens.words[start], "NOUN")
    return tags == "Zt"


def _is_verb(tokens: Tokens, i: int) -> bool:
    """Whether word `i` is the first of two verbs, as in "hold or supply tools, parts and fuel"."""
    return i >= 0 and tokens.tags[i] in "BVJ" and (i == 0 or tokens.tags[i - 1] in "tm")


def _is_cued(tokens: Tokens, stretch: Stretch) -> bool:
    return any(cue_ending_at(tokens, end) for end in range(max(stretch.start, stretch.end - 4), stretch.end))


def _up_to_last_conjunction(chain: list[Stretch]) -> list[Stretch]:
    ends = [i for i, stretch in enumerate(chain) if i > 1 and "&" in stretch.separator]
    return chain[: ends[-1] + 1] if ends else chain


def find_chains(tokens: Tokens) -> Iterator[list[Stretch]]:
    """Runs of whole items, each with the stretch that holds its first item and the one that holds its last."""
    separators = list(_SEPARATOR.finditer(tokens.tags))
    if len(separators) < 2:
        return
    ends = [match.start() for match in separators] + [len(tokens.tags)]
    chain = [Stretch("", 0, ends[0], None)]
    for match, end in zip(separators, ends[1:], strict=True):
        separator = match[0].replace('"', "")
        # Semicolons separate on a higher level than commas, so a chain never mixes them.
        if len(chain) > 1 and (separator[0] == ";") != (chain[-1].separator[0] == ";"):
            if len(chain) > 2:
                yield _up_to_last_conjunction(chain)
            chain = chain[-1:]
        item = _middle_item(tokens, separator, match.end(), end, chain) if end < len(tokens.tags) else None
        chain.append(Stretch(separator, match.end(), end, item))
        if item is None:
            if len(chain) > 2:
                yield _up_to_last_conjunction(chain)
            chain = chain[-1:]
