"""Tell a seed's siblings from terms that only keep it company: its rewordings, its classes and the sentence's words."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.queries import Query
from case_hf.terms import dictionary_entry, head_position, term_key

_REACH = 300
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:\+\+|#)?")
_SENTENCE_BREAK = re.compile(r"(?<=[^\W\dA-Z]{3})[.!?]\s+(?=[A-Z])|\n\s*\n")
# These make a name of another thing: "West Virginia" is no rewording of "Virginia".
_PLACE_MODIFIERS = frozenset(
    """north south east west northern southern eastern western central new upper lower""".split()
)
_FRAGMENTS = frozenset(
    """small large big little high low long short new old young good bad great first second third last next common main
    general special certain similar related different early late""".split()
)


@lru_cache(maxsize=1 << 16)
def _is_fragment(term: str) -> bool:
    """A modifier that a list has parted from its noun, as in "small, medium and large firms"."""
    entry = dictionary_entry(term) if term.islower() else {}
    return term in _FRAGMENTS or (bool(entry) and entry.keys() <= {"ADJ", "ADV"})


@lru_cache(maxsize=1 << 16)
def _word_keys(phrase: str) -> tuple[str, ...]:
    return tuple(map(term_key, _WORD.findall(phrase)))


def _is_kind_of(longer: Sequence[str], shorter: Sequence[str]) -> bool:
    """Whether `shorter` is the head of `longer`, as "oil" is of "olive oil" and "loss" of "loss of smell"."""
    if not 0 < len(shorter) < len(longer) or longer[0] in _PLACE_MODIFIERS:
        return False
    end = head_position(list(longer)) + 1
    return shorter in (longer[end - len(shorter) : end], longer[-len(shorter) :] if "of" in shorter else None)


def _abbreviates(short: str, phrase: str) -> bool:
    if not short.isupper() or " " not in phrase:
        return False
    words = _WORD.findall(phrase.casefold())
    return term_key(short) in ("".join(w[0] for w in words), "".join(w[0] for w in words if w not in ("of", "and")))


def rewording_of(seed: str, lexicon: Lexicon) -> Callable[[str], bool]:
    """A test for the seed's variants, abbreviations, heads, narrower phrases, hypernyms and right spelling."""
    key, words = term_key(seed), _word_keys(seed)
    excluded = {key, *map(term_key, lexicon.hypernyms_of(seed))}
    if (correction := lexicon.find_correction(seed)) != NO_TERM:
        excluded.add(term_key(lexicon.terms[correction]))

    def is_rewording(term: str) -> bool:
        other = _word_keys(term)
        return (
            term_key(term) in excluded
            or _is_kind_of(words, other)
            or _is_kind_of(other, words)
            or _abbreviates(term, seed)
            or _abbreviates(seed, term)
        )

    return is_rewording


def stands_beside(query: Query) -> Callable[[str], bool]:
    """A test for the terms that the seed's sentence already holds: the rest of its list, its class and its topic."""
    left = _SENTENCE_BREAK.split(query.left[-_REACH:])[-1]
    right = _SENTENCE_BREAK.split(f"{query.seed}{query.right[:_REACH]}", maxsplit=1)[0][len(query.seed) :]
    written = [*_WORD.findall(left), "\0", *_WORD.findall(right)]
    keys = list(map(term_key, written))
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
        if place:  # "health care" holds the term "healthcare"
            places.setdefault(keys[place - 1] + key, []).append(place - 1)
    has_capitals = any(not word.islower() for word in written[1:] if word.isalpha()) or not query.seed.islower()

    def is_in_sentence(term: str) -> bool:
        words = _word_keys(term)
        starts = [i for i in places.get(words[0], ()) if tuple(keys[i : i + len(words)]) == words] if words else []
        starts += places.get(term_key(term), ())
        # The verb in "We go with Java" is not the language Go.
        is_name = has_capitals and term[0].isupper()
        return any(not (is_name and written[start].islower()) for start in starts)

    return is_in_sentence


def unwanted_for(query: Query, examples: Sequence[str], lexicon: Lexicon) -> Callable[[str], bool]:
    """What to leave out of an answer. `examples` are the terms that the user gave besides the seed."""
    is_rewording, is_in_sentence = rewording_of(query.seed, lexicon), stands_beside(query)
    given = set(map(term_key, examples))
    wants_nouns = not _is_fragment(query.seed.lower())
    return lambda term: (
        term_key(term) in given or is_in_sentence(term) or is_rewording(term) or (wants_nouns and _is_fragment(term))
    )
