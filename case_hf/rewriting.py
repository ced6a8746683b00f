"""Put a term in the seed's place, so that it agrees with the sentence."""

import re
import unicodedata
from functools import lru_cache

from lemminflect import getInflection

from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.queries import OPENERS, Query, starts_sentence
from case_hf.terms import dictionary_entry, head_position, is_plural, singular

_REACH = 40
_ARTICLE = re.compile(rf"(?<![\w\u0300-\u036f'’./&+-])(an?)\s+{OPENERS}\Z", re.IGNORECASE)
_CONSONANT_SOUND = re.compile(r"eu|ew|onc?e\b|oui|uk|u[bcfrstv][aeiou]|uni(?![mn]|de|ss)|unan|ugan")
_VOWEL_SOUND = re.compile(r"[aeiou]|hour|heir|hono|honest|hors d|yt|x\b|8|1[18](?!\d)")
_SPELT_OUT = re.compile(r"[A-Z]{1,3}(?![a-zA-Z]|\w*[a-z])|[A-Z][B-DF-HJ-NP-TV-Z]+[A-Z]*s?\b|[a-z](?=[A-Z]{2})")
_PLURAL_ONLY = frozenset(
    """pants trousers jeans shorts pajamas pyjamas tights leggings glasses sunglasses goggles binoculars tongs
    shears tweezers headphones clothes oats grits greens arts savings earnings wages stairs data media
    bacteria algae""".split()
)
_PLURALS = {"person": "people", "fish": "fish", "bison": "bison"}


def _takes_an(term: str) -> bool:
    plain = unicodedata.normalize("NFKD", term)
    if spelt_out := _SPELT_OUT.match(plain):
        return spelt_out[0][0].upper() in "AEFHILMNORSX"
    return bool(_VOWEL_SOUND.match(plain.lower())) and not _CONSONANT_SOUND.match(plain.lower())


@lru_cache(maxsize=1 << 16)
def _plural(word: str, is_listed_as_mass: bool) -> str:
    """A corpus alone cannot show that a noun has no plural, nor a dictionary that it is seldom used."""
    if word in _PLURALS:
        return _PLURALS[word]
    if "NOUN" in dictionary_entry(word):
        forms = getInflection(word, "NNS", False) or (word,)
        return word if is_listed_as_mass and word in forms else forms[0]
    return word if is_listed_as_mass or dictionary_entry(word) else getInflection(word, "NNS")[0]


def _in_number(term: str, plural: bool, lexicon: Lexicon) -> str:
    words = term.split(" ")
    stem, hyphen, head = words[position := head_position(words)].rpartition("-")
    if not (head.isalpha() and head.islower()) or is_plural(head) == plural or head in _PLURAL_ONLY:
        return term
    if plural:
        head = _plural(head, head in lexicon.mass_nouns)
    elif head not in dictionary_entry(head).get("NOUN", ())[:1] and singular(head) not in lexicon.mass_nouns:
        # Outside the dictionary, a final "s" need not be a plural's: "herpes".
        head = singular(head) if "NOUN" in dictionary_entry(head) else head
    words[position] = stem + hyphen + head
    return " ".join(words)


def _capitalized(term: str) -> str:
    """Spellings such as "iPhone" and "mRNA" stay as they are."""
    return term[0].title() + term[1:] if term.split()[0].islower() else term


class Rewriter:
    """Writes one query's sentence with any term in it."""

    def __init__(self, query: Query, lexicon: Lexicon) -> None:
        self._query, self._lexicon = query, lexicon
        self._needs_capital = query.has_opening_capital()
        self._article = _ARTICLE.search(query.left, max(0, len(query.left) - _REACH))
        if self._article and self._article[1] == "A" and not self._is_article_a(self._article.start()):
            self._article = None

        words = query.seed.split()
        known = lexicon.terms_meant_by(query)[0]
        is_common = words[head_position(words)].islower() or (known != NO_TERM and lexicon.terms[known].islower())
        is_common |= self._needs_capital and known == NO_TERM and "NOUN" in dictionary_entry(query.seed.lower())
        # A name says nothing by its ending: "Windows", "United States".
        self._plural = is_plural(query.seed) and not self._article if is_common or self._article else None

    def _is_article_a(self, position: int) -> bool:
        """Inside a sentence, "A" is a letter: "vitamin A [tablets]"."""
        left = self._query.left
        return starts_sentence(left, position) or left[-_REACH:].isupper()

    def __call__(self, term: str) -> str:
        left = self._query.left
        if self._plural is not None:
            term = _in_number(term, self._plural, self._lexicon)
        if self._needs_capital:
            term = _capitalized(term)
        if (article := self._article) and (len(article[1]) == 2) != _takes_an(term):
            fitted = article[1][0] + ("n" if len(article[1]) == 1 else "")
            left = left[: article.start()] + fitted + left[article.end(1) :]
        return left + term + self._query.right
