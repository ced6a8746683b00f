"""Hearst patterns: the words around a list that name its class."""

from typing import NamedTuple

from case_hf.data.phrases import Phrase, lead_start, phrase_after, phrase_before
from case_hf.data.words import Tokens

PLAIN = "list"

# The words before a list, and the pattern that is recorded for them.
_PATTERN_OF = {
    "such as": "such as",
    "including": "including",
    "including but not limited to": "including",
    "include": "include",
    "includes": "include",
    "included": "include",
    "like": "like",
    "especially": "especially",
    "particularly": "particularly",
    "in particular": "in particular",
    "notably": "notably",
    "mainly": "mainly",
    "mostly": "mostly",
    "principally": "principally",
    "namely": "namely",
    "e.g.": "e.g.",
    "eg": "e.g.",
    "i.e.": "i.e.",
    "ie": "i.e.",
    "for example": "for example",
    "for instance": "for example",
    "among them": "among them",
    "other than": "other than",
    "except": "except",
}
_CUE_LENGTHS = sorted({len(cue.split()) for cue in _PATTERN_OF}, reverse=True)
_LAST_WORDS = frozenset(cue.split()[-1] for cue in _PATTERN_OF)


class Cue(NamedTuple):
    pattern: str
    hypernym: Phrase | None
    span: Phrase  # the cue words with the hypernym


def _hypernym_before(tokens: Tokens, end: int) -> Phrase | None:
    while end and tokens.tags[end - 1] in ',:("bm':
        end -= 1
    return phrase_before(tokens, end)


def cue_ending_at(tokens: Tokens, end: int) -> Cue | None:
    """The cue whose last word, a comma or colon aside, comes just before `end`."""
    if end and tokens.tags[end - 1] in ",:":
        end -= 1
    last = tokens.words[end - 1].lower() if end else ""
    if last in _LAST_WORDS:
        for length in _CUE_LENGTHS:
            start = end - length
            pattern = _PATTERN_OF.get(" ".join(tokens.words[start:end]).lower()) if start >= 0 else None
            if pattern is None:
                continue
            hypernym = _hypernym_before(tokens, start)
            return Cue(pattern, hypernym, Phrase(hypernym.start if hypernym else start, end))
    if last == "as" and (hypernym := phrase_before(tokens, end - 1)):
        start = lead_start(tokens, hypernym.start)
        if tokens.words[start].lower() == "such":
            return Cue("such X as", hypernym, Phrase(start, end))
    return None


def closing_cue(tokens: Tokens, conjunction: int, awaits_verb: bool) -> Cue | None:
    """The cue that the conjunction opens: "and other nutrients", "or any other metal"."""
    hypernym = phrase_after(tokens, conjunction + 1, awaits_verb)
    if hypernym is None or "o" not in tokens.tags[conjunction : hypernym.start]:
        return None
    pattern = "or other" if tokens.words[conjunction] == "or" else "and other"
    return Cue(pattern, hypernym, Phrase(conjunction, hypernym.end))
