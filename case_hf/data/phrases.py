"""Where a noun phrase begins and ends. Positions are token numbers; the word classes are those of `words`."""

import re
from functools import lru_cache
from typing import NamedTuple

from case_hf.data.words import Tokens, can_be

MAX_TERM_TOKENS = 7
NOUNS = "NSCJBZG"
_CONTENT = NOUNS + "AD"
# Plurals that stand before another noun ("sports car"). Any other plural ends its phrase.
_PLURAL_MODIFIERS = frozenset(
    """sports arms arts sales systems rights operations materials communications telecommunications weapons customs
    savings parts goods services drugs relations affairs electronics graphics civics games awards numbers""".split()
)

_CORE = r"(?:[NSCJBZGAD]|(?<=[NSCZ])s(?=[NSCJBZGA])|(?<=C)n{1,2}(?=C)|(?<=[NCB])9)+"
_LEAD = r'"?b?[do9]{0,3}b?"?'
_ITEM = re.compile(rf'{_LEAD}(?P<term>(?P<head>{_CORE})(?:fd?{_CORE})?)"?\(?(?P<tail>[ptf][do9]{{0,2}}{_CORE}\(?)?')
_OPENING = re.compile(rf"{_LEAD}(?P<run>{_CORE})")
_OF_PHRASE = re.compile(rf"fd?(?P<run>{_CORE})")


class Phrase(NamedTuple):
    start: int
    end: int


class Item(NamedTuple):
    """A stretch between two separators that is one noun phrase."""

    term: Phrase
    has_tail: bool  # a prepositional phrase follows the term: "pain [in the chest]"


@lru_cache(maxsize=1 << 16)
def _match_item(tags: str) -> re.Match[str] | None:
    return _ITEM.fullmatch(tags)


def _ends_compound(tokens: Tokens, i: int) -> bool:
    return tokens.tags[i] in "SZ" and tokens.tags[i + 1 : i + 2] != "s" and tokens.words[i] not in _PLURAL_MODIFIERS


def whole_item(tokens: Tokens, start: int, end: int) -> Item | None:
    """The item that fills `start:end`, less its determiners; None if that stretch is anything else."""
    match = _match_item(tokens.tags[start:end]) if end - start <= 2 * MAX_TERM_TOKENS else None
    if match is None:
        return None
    term, head_end = Phrase(start + match.start("term"), start + match.end("term")), start + match.end("head")
    tags = tokens.tags
    if term.end - term.start > MAX_TERM_TOKENS or tags[term.end - 1] == "D" or tags[head_end - 1] == "D":
        return None
    for i in range(term.start, term.end - 1):
        is_verb = tags[i] == "D" and i > term.start and tags[i - 1] in "NSCBZ"
        if is_verb or (tags[i + 1] in _CONTENT and _ends_compound(tokens, i)):
            return None
    return Item(term, has_tail=match["tail"] is not None)


def _is_verb_before_object(tokens: Tokens, i: int) -> bool:
    """Whether word `i`, which stands just before the rest of a phrase, is a verb rather than a part of it."""
    tag, before = tokens.tags[i], tokens.tags[i - 1] if i else "^"
    if tag in "SZ":
        return _ends_compound(tokens, i)
    if tag == "D":
        return before not in "dopf9As" and not (before in "^:Vt" and can_be(tokens.words[i], "ADJ"))
    if tag == "G":
        return before not in "do9As" and not (before in "^f" and can_be(tokens.words[i], "NOUN"))
    if tag in "BJ" and can_be(tokens.words[i], "VERB"):
        if not i:
            return not re.search("[xmVD]", tokens.tags)  # an order: "Check oil, water and tyres."
        after_subject = before in "SZ" and i > 1 and tokens.tags[i - 2] not in "NCBrw" and _ends_compound(tokens, i - 1)
        return before in "mr" or (before in "tbwS" and tag == "B") or after_subject
    return False


def phrase_before(tokens: Tokens, end: int, limit: int = 0) -> Phrase | None:
    """The noun phrase that ends at `end` and starts at `limit` or later, without its determiners."""
    tags, start = tokens.tags, end - 1
    if start > limit and tags[start] == "9" and tags[start - 1] == "C":
        start -= 1
    if start < limit or tags[start] not in NOUNS + "A":
        return None
    while start > limit and end - start < MAX_TERM_TOKENS:
        i = start - 1
        if tags[i] in "ns" and i > limit and tags[i - 1] == "C" == tags[start]:
            start -= 2
        elif tags[i] not in _CONTENT or _is_verb_before_object(tokens, i):
            break
        elif tags[start] in "AD" and tags[i] in "NSBZ":
            break  # an adjective follows no noun of its own phrase
        else:
            start = i
    return Phrase(start, end)


def _run_end(tokens: Tokens, start: int, end: int, awaits_verb: bool) -> int:
    """Where the phrase ends, in a run of content words that may go on into the predicate."""
    tags = tokens.tags
    for i in range(start + 1, end):
        tag, after = tags[i], tags[i + 1 : i + 2] or "."
        if tags[i - 1] not in "NSCBZJG9":
            continue
        if _ends_compound(tokens, i - 1) and tag != "s":
            return i
        if tags[i - 1] == "J" and tag in NOUNS:
            continue
        takes_object = after in "dor9" or (tag in "ZG" and after in NOUNS + "A")
        if tag == "D" or (tag == "A" and (i + 1 == end or tags[i - 1] != "C")) or (tag in "BZG" and takes_object):
            return i
        if tag in "BZ" and awaits_verb and after != "." and not re.match(r"[NSCJBZG]*\(?,?b?[xmVD]", tags[i + 1 :]):
            return i
    return end


def phrase_after(tokens: Tokens, start: int, awaits_verb: bool = False) -> Phrase | None:
    """The noun phrase that starts at `start`, without its determiners. `awaits_verb`: it is a subject."""
    match = _OPENING.match(tokens.tags, start, start + 2 * MAX_TERM_TOKENS)
    if match is None:
        return None
    start, end = match.start("run"), _run_end(tokens, *match.span("run"), awaits_verb)
    if tokens.tags[end - 1] in "Dsn" or end - start > MAX_TERM_TOKENS:
        return None
    return Phrase(start, end)


def with_of_phrase(tokens: Tokens, phrase: Phrase, awaits_verb: bool) -> Phrase | None:
    """`phrase` with the "of" phrase that follows it, if one does."""
    match = _OF_PHRASE.match(tokens.tags, phrase.end, phrase.start + 2 * MAX_TERM_TOKENS)
    end = _run_end(tokens, *match.span("run"), awaits_verb) if match else 0
    fits = match and end - phrase.start <= MAX_TERM_TOKENS and tokens.tags[end - 1] in NOUNS
    return Phrase(phrase.start, end) if fits else None


def lead_start(tokens: Tokens, start: int) -> int:
    """Where the determiners and the opening quote before `start` begin."""
    while start and tokens.tags[start - 1] in 'do9"':
        start -= 1
    return start


def is_name(tokens: Tokens, phrase: Phrase) -> bool:
    tags = tokens.tags[phrase.start : phrase.end]
    return tags.partition("f")[0].rstrip("9").endswith("C")
