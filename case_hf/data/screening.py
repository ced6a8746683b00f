"""Turn down what only looks like a list of nouns: verbs, adjectives, appositions and the seams between clauses."""

import re
from collections.abc import Sequence

from case_hf.data.cues import cue_ending_at
from case_hf.data.phrases import Phrase, is_name, lead_start
from case_hf.data.words import Tokens, can_be

_FILLERS = frozenset(
    """others other etc more thing things stuff rest latter former like likes so example examples instance course
    addition particular general fact well inc ltd jr sr co corp llc vice-versa the""".split()
)
_CLAUSE_START = re.compile(r"[w;:][^w;:]*$")
_FINITE_VERB = re.compile(r"[xmV]|[NSCBZr(]b?D(?!p)|[NCBr]Z[do9CNSJA]|[SZr]b?B|rb?[DZ]")
_PREDICATE = re.compile(r'"?\(?(?:[fp][do9]*[NSCJBZGA]+){0,2}b?(?:[xmV]|D[do9rwtCNS]|Z[do9rwt])')
_FRONTED = re.compile(r"[&b]?[ptGD]")


def _clause_before(tokens: Tokens, position: int) -> str:
    before = tokens.tags[:position]
    match = _CLAUSE_START.search(before)
    return match[0] if match else before


def awaits_verb(tokens: Tokens, position: int) -> bool:
    """Whether the clause has had no verb by `position`, so that a list there is in its subject."""
    clause = _clause_before(tokens, position)
    is_object = clause.rstrip("do9")[-1:] in ("D", "Z", "B", ":")
    return not (is_object or _FINITE_VERB.search(clause))


def is_filler(tokens: Tokens, phrase: Phrase) -> bool:
    return phrase.end - phrase.start == 1 and tokens.words[phrase.start].lower().rstrip(".") in _FILLERS


def is_modifier(tokens: Tokens, phrase: Phrase) -> bool:
    """Whether an item is an adjective waiting for its noun: "a [long] and narrow face"."""
    last = tokens.tags[phrase.end - 1]
    return last == "A" or (last == "J" and re.match("&[AJ][NSBZ]", tokens.tags[phrase.end :]) is not None)


def opens_clause(tokens: Tokens, last: Phrase, separator: str, list_is_subject: bool) -> bool:
    """Whether the last item is really the subject or the verb of what follows: "…barley, and the town grew"."""
    if re.match("&(?:[BZ][dr]|G[drt])", tokens.tags[last.start - 1 :]):
        return True
    return separator != "&" and not list_is_subject and _PREDICATE.match(tokens.tags, last.end) is not None


def is_stray_first(tokens: Tokens, first: Phrase, others: Sequence[Phrase], separator: str) -> bool:
    """Whether the phrase before the first comma belongs to the sentence rather than to the list."""
    tags, lead = tokens.tags, lead_start(tokens, first.start)
    if cue_ending_at(tokens, lead):
        return False
    # "In Europe, wheat, barley and oats are grown."
    clause = _clause_before(tokens, first.start)
    is_fronted = "," not in clause and (clause.startswith("w") or _FRONTED.match(clause))
    if is_fronted and separator == "," and _PREDICATE.match(tags, others[-1].end):
        before_first = clause.rstrip("do9")
        if before_first != "w" and (clause[0] != "w" or lead == len(clause) or "p" in clause or "x" in clause):
            return True
    if tags[first.end - 1] == "9" and not any(tags[other.end - 1] == "9" for other in others):
        return True  # a date
    # "three cities, Rome, Milan and Naples"
    names = [is_name(tokens, other) for other in others]
    if first.start and separator == ",":
        return not any(names) if is_name(tokens, first) else all(names)
    return False


def _are_verbs(tokens: Tokens, phrases: Sequence[Phrase]) -> bool:
    tags, words = tokens.tags, tokens.words
    bare = [phrase for phrase in phrases[1:] if lead_start(tokens, phrase.start) == phrase.start]
    if len(bare) < len(phrases) - 1:
        return False
    before, after = tags[: phrases[0].start].rstrip("b")[-1:], tags[phrases[-1].end :][:1]
    has_object = after in ("d", "r", "o", "9") or all(phrase.end - phrase.start > 1 for phrase in bare)
    if all(tags[phrase.start] != "C" and can_be(words[phrase.start], "VERB") for phrase in bare):
        return before in ("t", "m", "r") or after in ("d", "r")
    if all(tags[phrase.start] == "Z" for phrase in phrases):
        return before in ("r", "w", "C") or after in ("d", "r")
    if all(tags[phrase.start] == "G" for phrase in bare):
        return has_object or (before == "x" and words[phrases[0].start - 1] in ("is", "was", "were", "been"))
    return sum(tags[phrase.start] == "D" for phrase in bare) > 1 and before in ("D", "r", "C")


def _are_adjectives(tokens: Tokens, phrases: Sequence[Phrase]) -> bool:
    tags = tokens.tags
    endings = [tags[phrase.end - 1] for phrase in phrases]
    if "A" in endings[:-1] and all(ending in "AJ" for ending in endings[:-1]):
        return True
    last = phrases[-1]
    shares_noun = last.end - last.start > 1 and tags[last.start] in "AJ"
    return 2 * endings.count("A") >= len(endings) or (shares_noun and set(endings[:-1]) == {"J"})


def _are_appositions(tokens: Tokens, phrases: Sequence[Phrase]) -> bool:
    """Names and descriptions in turn: "Ada Byron, a mathematician, and Charles Babbage"."""
    names = [is_name(tokens, phrase) for phrase in phrases]
    if all(names) or not any(names) or len(phrases) > 4:
        return False
    return any(
        names[i] != names[i - 1] and tokens.tags[phrase.end : phrase.end + 1] == ","
        for i, phrase in enumerate(phrases)
        if i and (names[i] or lead_start(tokens, phrase.start) < phrase.start or "f" in tokens.tags[slice(*phrase)])
    )


def fault_of(tokens: Tokens, phrases: Sequence[Phrase], separators: Sequence[str], has_cue: bool) -> str | None:
    """Why these phrases are no list of nouns; None if they are one."""
    if _are_verbs(tokens, phrases):
        return "verbs"
    if _are_adjectives(tokens, phrases):
        return "adjectives"
    if has_cue:
        return None
    # "bread and butter, and jam" is two conjunctions, not a list.
    nested = list(separators) in (["&", ",&"], [",&", "&"], ["&", ","], [",&", ","])
    return "appositions or clauses" if nested or _are_appositions(tokens, phrases) else None
