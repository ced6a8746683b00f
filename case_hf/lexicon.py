"""A model's terms, with what its corpus showed about them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from string import ascii_lowercase

from case_hf.errors import InputError
from case_hf.queries import Query
from case_hf.terms import dictionary_entry, is_plural, term_key

TERMS_FILE, USAGE_FILE = "terms.txt", "usage.json"
NO_TERM = -1
_MIN_TYPO_LENGTH = 7


class Lexicon:
    """
    Args:
        terms: Spellings. A term's id is its position.
        hypernyms: By term id, the ids of the classes that the corpus puts it in.
        mass_nouns: Words that the corpus lists in the singular only.
    """

    def __init__(
        self, terms: Sequence[str], hypernyms: Mapping[int, Sequence[int]] | None = None, mass_nouns: Iterable[str] = ()
    ) -> None:
        if any(term.splitlines() != [term] or term.isspace() for term in terms):
            raise InputError("A term must be one line of text, and not empty.")
        self.terms, self.hypernyms, self.mass_nouns = list(terms), dict(hypernyms or {}), frozenset(mass_nouns)

    @classmethod
    def load(cls, terms_file: str | None, usage_file: str | None) -> "Lexicon":
        if terms_file is None or usage_file is None:
            raise InputError(f"The model has no {USAGE_FILE if terms_file else TERMS_FILE}. Copy its whole folder.")
        usage = json.loads(Path(usage_file).read_text(encoding="utf-8-sig"))
        hypernyms = {term_id: classes for term_id, *classes in usage["hypernyms"]}
        return cls(Path(terms_file).read_text(encoding="utf-8-sig").splitlines(), hypernyms, usage["mass_nouns"])

    def save(self, folder: Path) -> tuple[str, str]:
        usage = {
            "hypernyms": [[term_id, *classes] for term_id, classes in sorted(self.hypernyms.items())],
            "mass_nouns": sorted(self.mass_nouns),
        }
        (folder / TERMS_FILE).write_text("".join(f"{term}\n" for term in self.terms), encoding="utf-8", newline="\n")
        (folder / USAGE_FILE).write_text(json.dumps(usage, separators=(",", ":")), encoding="utf-8")
        return str(folder / TERMS_FILE), str(folder / USAGE_FILE)

    @cached_property
    def _ids_by_key(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        # Past the cache, which would hold every term a second time.
        for term_id, term in enumerate(self.terms):
            ids[term_key.__wrapped__(term)].append(term_id)
        return dict(ids)

    def variants(self, phrase: str) -> list[int]:
        """The terms that `phrase` may stand for, the closest in spelling first: "Apple" gives Apple, then apple."""
        ids = self._ids_by_key.get(term_key(phrase), [])
        if len(ids) < 2:
            return ids

        def distance(term_id: int) -> int:
            term = self.terms[term_id]
            if term[0].islower() != phrase[0].islower():
                return 1
            # A name keeps its number, so "Apples" is nearer to apple than to Apple.
            return 0 if term[0].islower() or is_plural(term) == is_plural(phrase) else 2

        return sorted(ids, key=distance)

    def find(self, phrase: str) -> int:
        """The id of the term that is closest to `phrase` among its variants, or `NO_TERM`."""
        return next(iter(self.variants(phrase)), NO_TERM)

    def find_head(self, phrase: str) -> int:
        """The longest known term that ends the phrase or precedes its "of": "olive oil" in "cheap olive oil"."""
        words = phrase.split()
        is_cut = "of" in words[1:]
        words = words[: words.index("of", 1)] if is_cut else words
        found = (self.find(" ".join(words[start:])) for start in range(not is_cut, len(words)))
        return next((term_id for term_id in found if term_id != NO_TERM), NO_TERM)

    def find_correction(self, word: str) -> int:
        """The commonest term that is one slip of the hand away from a long word which is in no dictionary."""
        key = term_key(word)
        is_slip = len(key) >= _MIN_TYPO_LENGTH and word.isalpha() and not dictionary_entry(word.lower())
        if not is_slip or key in self._ids_by_key:
            return NO_TERM
        keys = set()
        for typed in {key, word.lower()}:
            for start, rest in ((typed[:i], typed[i:]) for i in range(1, len(typed) + 1)):
                keys |= {start + rest[1:], start + rest[1::-1] + rest[2:]}
                keys.update(start + letter + end for letter in ascii_lowercase for end in (rest, rest[1:]))
        return min((self._ids_by_key[key][0] for key in self._ids_by_key.keys() & keys), default=NO_TERM)

    def terms_meant_by(self, query: Query) -> list[int]:
        """`seed_terms`, allowing for a typo, and for a capital that only starts a sentence."""
        own, other_case, head = self.seed_terms(query.seed)
        if own == NO_TERM:
            return [self.find_correction(query.seed), NO_TERM, head]
        if NO_TERM < other_case < own and query.right.strip() and query.has_opening_capital():
            return [other_case, own, head]
        return [own, other_case, head]

    def seed_terms(self, seed: str) -> list[int]:
        """What the model knows of a seed: its term, the term in the other letter case, and its head."""
        return [*[*self.variants(seed), NO_TERM, NO_TERM][:2], self.find_head(seed)]

    def hypernyms_of(self, seed: str) -> list[str]:
        return [self.terms[class_id] for class_id in self.hypernyms.get(self.find(seed), ())]
