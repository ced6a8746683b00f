"""Find a relation's terms in its sentence. The dump has no offsets, and its terms are lower-cased and lemmatized."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from case_hf.data.lists import Span
from case_hf.data.patterns import Pattern
from case_hf.terms import dictionary_entry, term_key

_TOKEN = re.compile(r"[^\W_]+(?:(?:['’]|\?\?\?)s\b|['’][^\W_]+|\+\+|#)?")
_POSSESSIVE = re.compile(r"(?:['’]|\?\?\?)s$")
# The dump's lemmatizer turns "Georgia" into "georgium", and "Hawaii" into "hawaius".
_ENDING = re.compile(r"(?<=\w\w)(?:um|us|ae|a|i|is|es|s|e)$")
_MAX_SKIPPED = 2


class Located(NamedTuple):
    terms: list[Span]  # in the order of the sentence
    pattern: Pattern
    hypernym: Span | None
    cue: Span  # with the hypernym


@lru_cache(maxsize=1 << 17)
def _forms(word: str) -> frozenset[str]:
    """Two words match if they share one of these."""
    bare, key = re.sub("['’?]", "", word), term_key(_POSSESSIVE.sub("", word))
    stems = (_ENDING.sub("", form) + "-" for form in (bare, key) if len(form) > 3)
    return frozenset({bare, key, *stems, *dictionary_entry(bare).get("VERB", ())})


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self._spans = [match.span() for match in _TOKEN.finditer(text)]
        self._forms = [_forms(text[start:end].lower()) for start, end in self._spans]

    def _last_word(self, first: int, rest: list[frozenset[str]], skips: int) -> int | None:
        place = first
        for forms in rest:
            following = range(place + 1, min(place + 2 + skips, len(self._forms)))
            if (found := next((i for i in following if forms & self._forms[i]), None)) is None:
                return None
            skips, place = skips - (found - place - 1), found
        return place

    def find(self, term: str) -> list[Span]:
        """Each place of the term. Failing any, each place with a word or two that the extractor left out."""
        if not (words := list(map(_forms, _TOKEN.findall(term.lower())))):
            return []
        firsts = [place for place, forms in enumerate(self._forms) if forms & words[0]]
        for skips in (0, _MAX_SKIPPED):
            ends = ((first, self._last_word(first, words[1:], skips)) for first in firsts)
            if spans := [(self._spans[first][0], self._spans[last][1]) for first, last in ends if last is not None]:
                return spans
        return []


def _nearest(spans: list[Span], cue: Span, after: bool, taken: Collection[Span] = ()) -> Span | None:
    free = [span for span in spans if all(span[1] <= start or end <= span[0] for start, end in taken)]
    if after:
        return min((span for span in free if span[0] >= cue[1]), default=None)
    return max((span for span in free if span[1] <= cue[0]), default=None)


def _readings(text: str, terms: list[list[Span]], classes: list[Span], pattern: Pattern) -> Iterator[Located]:
    for match in pattern.cue.finditer(text):
        cue, taken = match.span("cue"), list[Span]()
        for places in terms:
            taken += filter(None, [_nearest(places, cue, pattern.class_first, taken)])
        hypernym = _nearest(classes, cue, not pattern.class_first)
        start, end = min(cue, hypernym or cue)[0], max(cue, hypernym or cue)[1]
        if pattern.id == "p10":
            start = min(start, match.start() - len("such "))
        if taken:
            yield Located(sorted(taken), pattern, hypernym, (start, end))


def fit(found: Located) -> tuple[int, bool, int, float]:
    """Higher is better: more terms, a hypernym, and less text between them all."""
    extent = max(found.cue[1], found.terms[-1][1]) - min(found.cue[0], found.terms[0][0])
    return len(found.terms), found.hypernym is not None, -extent, found.pattern.precision


def locate(
    sentence: Sentence, instances: Collection[str], class_: str, patterns: Collection[Pattern]
) -> Located | None:
    """The best reading under any of `patterns`: the dump does not say which of them matched this sentence."""
    # Longest first, so that "oil" does not take the place of "olive oil".
    terms = [sentence.find(instance) for instance in sorted(instances, key=lambda term: (-len(term), term))]
    classes = sentence.find(class_) or sentence.find(class_.removeprefix("other "))
    readings = (found for pattern in patterns for found in _readings(sentence.text, terms, classes, pattern))
    return max(readings, key=fit, default=None)
