"""The one normalisation of terms, used by every stage."""

import re
import unicodedata
from functools import lru_cache

from lemminflect import getAllLemmas, getInflection

_WORD_BREAK = re.compile(r"[\s\-‐‑–—_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_ABBREVIATION_DOT = re.compile(r"(?<=[a-z])\.(?![a-z]{2})")
# Words that end like a plural, where the shorter word is another thing.
_NOT_PLURAL = frozenset({"ethics", "mechanics", "physics", "optics", "economics", "politics", "goods", "ios"})
# Plurals whose first dictionary lemma is not the usual one.
_SINGULARS = {"leaves": "leaf", "people": "person", "peoples": "person"}
# Everyday nouns that the dictionary lacks, in one number or both.
_NOUNS = frozenset(
    """abscess accessory ace act advert aerospace airspeed assist audio bait bar barrack blight blowfish cardiomegaly
    caulk chime commute crepe crochet dam daybed dervish desktop doodle drape dust ebony enamel flatbed flour flowerbed
    foam freestyle glue grease gravel handcuff harm ink leather lecture log lounge oil pan parmesan pelt questionnaire
    retreat sand sediment soap splenomegaly splint steed steel stud template tin vet wallpaper weave""".split()
)


def tidy(term: str) -> str:
    """Remove the differences that come from typing alone: spacing, curly quotes and decomposed accents."""
    return " ".join(unicodedata.normalize("NFC", term).translate(_STRAIGHT_QUOTES).split())


@lru_cache(maxsize=1 << 18)
def dictionary_entry(word: str) -> dict[str, tuple[str, ...]]:
    """A lower-case word's lemmas by part of speech; empty if the word is unknown."""
    entry = getAllLemmas(word)
    if noun := next((form for form in (word, word.removesuffix("s"), word.removesuffix("es")) if form in _NOUNS), None):
        return {"NOUN": (noun,)} | {part: lemmas for part, lemmas in entry.items() if part in ("VERB", "ADJ")}
    return entry


@lru_cache(maxsize=1 << 18)
def singular(word: str) -> str:
    """The singular of a lower-case noun. For matching only: an unknown name may lose a final "s"."""
    if word in _NOT_PLURAL:
        return word
    if word in _SINGULARS:
        return _SINGULARS[word]
    if lemmas := dictionary_entry(word).get("NOUN"):
        return next((lemma for lemma in lemmas if lemma != word), word)
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is", "'s")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes", "uses")) else word[:-1]


def head_position(words: list[str]) -> int:
    """The word that carries a phrase's number: "amino [acids]", "[birds] of prey"."""
    return words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1


def is_plural(term: str) -> bool:
    words = _WORD_BREAK.sub(" ", term.lower()).split()
    return bool(words) and singular(head := words[head_position(words)]) != head


def is_capitalized(term: str) -> bool:
    return not term[0].islower()


def in_other_number(term: str) -> str:
    """The plural of a singular common noun, or the singular of a plural one. Names are left as they are."""
    words = term.split()
    head = words[position := head_position(words)]
    if head.isalpha() and head.islower():
        words[position] = singular(head) if is_plural(head) else (*getInflection(head, "NNS", False), head)[0]
    return " ".join(words)


@lru_cache(maxsize=1 << 18)
def term_key(term: str) -> str:
    """What the variants of a term (case, number, hyphens, accents) have in common. Never shown to users.

    >>> term_key("Amino-Acids") == term_key("amino acid")
    True
    """
    folded = (term if term.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", tidy(term)))).casefold()
    words = _WORD_BREAK.sub(" ", _ABBREVIATION_DOT.sub("", folded)).split()
    if not words:
        return folded
    head = head_position(words)
    words[head] = singular(words[head])
    # Joined, so that "e-mail" meets "email" and "health care" meets "healthcare".
    return "".join(words)
