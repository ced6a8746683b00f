"""Lower-case and lemmatize a sentence, as the paper does, keeping track of offsets."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from case_hf.data.lists import Span
from case_hf.terms import dictionary_entry, in_other_number, is_plural

_WORD = re.compile(r"(?<![\w'’])[a-z]+(?!\w)")


@lru_cache(maxsize=1 << 18)
def _lemma(word: str) -> str:
    """There is no tagger, so an auxiliary wins over a noun, and a noun over a verb."""
    entry = dictionary_entry(word)
    lemmas = entry.get("AUX") or entry.get("NOUN") or entry.get("VERB") or (word,)
    return next((lemma for lemma in lemmas if lemma != word), word)


def lemmatized_words(text: str) -> str:
    return _WORD.sub(lambda match: _lemma(match[0]), text.lower())


def lemmatized_term(term: str) -> str:
    """Only the head of a common noun changes: "United States" and "running shoes" keep their sense."""
    return (in_other_number(term) if is_plural(term) else term).lower()


def lemmatized(text: str, terms: Sequence[Span], others: Sequence[Span]) -> tuple[str, Callable[[Span], Span]]:
    """The new text, and a function that moves any of the given spans into it."""
    term_spans = set(map(tuple, terms))
    result, moved = "", {0: 0}
    for start, end in pairwise(sorted({0, len(text), *chain(*terms, *others)})):
        result += (lemmatized_term if (start, end) in term_spans else lemmatized_words)(text[start:end])
        moved[end] = len(result)
    return result, lambda span: (moved[span[0]], moved[span[1]])
