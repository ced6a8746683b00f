"""What a thesaurus is measured against: WordNet, and files of synonym groups."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from case_hf.data.files import format_of, read_lines, read_rows
from case_hf.errors import InputError
from case_hf.extras import require_extra
from case_hf.terms import tidy


def _load_wordnet() -> Any:
    require_extra("thesaurus", "nltk")
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise InputError("WordNet is not installed. Install it with: python -m nltk.downloader wordnet") from error
    return wordnet


def read_groups(path: Path) -> Iterator[list[str]]:
    """One group on each line of a text file, or in each "words" cell of a table, with commas, semicolons or tabs."""
    cells: list[Any] = []
    if format_of(path) in ("text", None):
        cells += read_lines(path)
    else:
        for row in read_rows(path, ["words"]):
            cells.append(cell := row.fields.get("words"))
            if row.fault or not isinstance(cell, str | list):
                raise InputError(f"{row.place}: {row.fault or 'there is no text under the name words'}.")
    for cell in cells:
        yield [
            word
            for part in (re.split("[,;\t]", cell) if isinstance(cell, str) else cell)
            if (word := tidy(str(part)).lower())
        ]


class References:
    def __init__(self, files: Sequence[Path] = ()) -> None:
        self._listed: dict[str, set[str]] = defaultdict(set)
        for file in files:
            if not (groups := [group for group in read_groups(file) if len(group) > 1]):
                raise InputError(f"{file} holds no group of synonyms. Write each on a line, with commas between words.")
            for group in groups:
                for word in group:
                    self._listed[word].update(group)
        self._wordnet = _load_wordnet()
        self._ancestors, self._depths = cache(self._find_ancestors), cache(self._find_depths)

    def senses(self, word: str) -> list[Any]:
        return [lemma.synset() for lemma in self._wordnet.lemmas(word, "n")]

    def synonyms(self, word: str) -> set[str]:
        """The union over all references, in lower case, without phrases."""
        names = {name.lower() for sense in self.senses(word) for name in sense.lemma_names()}
        return {name for name in names | self._listed.get(word, set()) if not re.search("[_ ]", name)} - {word}

    def _find_ancestors(self, sense: Any) -> dict[Any, int]:
        """The sense and all above it, each with its depth: the longest way from the root, which has depth 1."""
        depths: dict[Any, int] = {}
        for parent in sense.hypernyms() + sense.instance_hypernyms():
            depths |= self._ancestors(parent)
        return depths | {sense: 1 + max(depths.values(), default=0)}

    def _find_depths(self, word: str) -> dict[Any, tuple[int, int]]:
        """For all above the word's senses: its depth, and that of the shallowest such sense."""
        depths: dict[Any, tuple[int, int]] = {}
        for sense in sorted(self.senses(word), key=lambda sense: -self._ancestors(sense)[sense]):
            ancestors = self._ancestors(sense)
            depths |= {ancestor: (depth, ancestors[sense]) for ancestor, depth in ancestors.items()}
        return depths

    def similarity(self, word: str, other: str) -> float:
        """The paper's equation 3. nltk's Wu-Palmer measure differs: it is below 1 for some senses with themselves."""
        ours, theirs = self._depths(word), self._depths(other)
        return max((2 * ours[c][0] / (ours[c][1] + theirs[c][1]) for c in ours.keys() & theirs.keys()), default=0.0)
