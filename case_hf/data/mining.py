"""The first pass over a corpus: sentences and their candidate lists, on all cores."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sentencex import segment

from case_hf.data.cues import PLAIN
from case_hf.data.lists import MIN_TERMS, FoundList, find_lists
from case_hf.data.sources import Passage, clean
from case_hf.data.workers import in_parallel
from case_hf.terms import term_key

MAX_SENTENCE_CHARS = 5000
_CHARS_PER_TASK = 500_000
_BLOCK_BREAK = re.compile(r"\n\s*\n")


class Candidate(NamedTuple):
    text: str
    doc: str
    found: FoundList


@dataclass
class Mined:
    """What one task yields."""

    candidates: str = ""  # one line of JSON, for `read_candidates`
    given_docs: set[str] = field(default_factory=set)
    listed: Counter[str] = field(default_factory=Counter)  # keys of the terms with certain boundaries
    dropped: Counter[str] = field(default_factory=Counter)
    sentences: int = 0


def split_sentences(text: str) -> Iterator[str]:
    for block in _BLOCK_BREAK.split(text):
        yield from filter(None, map(str.strip, segment("en", clean(block))))


def _group_as_list(text: str, terms: tuple[str, ...]) -> tuple[str, FoundList]:
    """Write a ready-made group out as a list, after its text."""
    text = f"{text}: " if text else ""
    spans = []
    for term in terms:
        spans.append((len(text), len(text) + len(term)))
        text += f"{term}, "
    return text[:-2], FoundList([[span] for span in spans], spans, PLAIN, None, None)


def _mine(passages: list[Passage], with_pairs: bool) -> Mined:
    mined, candidates = Mined(), []

    def keep(text: str, passage: Passage, found: FoundList) -> None:
        candidates.append(Candidate(text, passage.doc, found))
        if passage.doc_is_given:
            mined.given_docs.add(passage.doc)
        mined.listed.update(term_key(text[start:end]) for start, end in found.certain)

    for passage in passages:
        if passage.terms is not None:
            mined.sentences += 1
            if len(passage.terms) < MIN_TERMS:
                mined.dropped["groups of fewer than three terms"] += 1
            else:
                text, found = _group_as_list(clean(passage.text), passage.terms)
                keep(text, passage, found)
            continue
        if not passage.text.strip():
            mined.dropped["empty records"] += 1
        for sentence in split_sentences(passage.text):
            mined.sentences += 1
            if len(sentence) > MAX_SENTENCE_CHARS:
                mined.dropped[f"sentences over {MAX_SENTENCE_CHARS:,} characters"] += 1
                continue
            lists = find_lists(sentence, mined.dropped, with_pairs)
            mined.dropped["sentences with no list"] += not lists
            for found in lists:
                keep(sentence, passage, found)
    mined.candidates = json.dumps(candidates) + "\n"
    return mined


def read_candidates(line: str) -> list[Candidate]:
    return [Candidate(text, doc, FoundList(*found)) for text, doc, found in json.loads(line)]


def in_tasks(passages: Iterable[Passage], chars: int) -> Iterator[list[Passage]]:
    task: list[Passage] = []
    size = 0
    for passage in passages:
        task.append(passage)
        size += len(passage.text) + 50
        if size >= chars:
            yield task
            task, size = [], 0
    yield task


def mine(passages: Iterable[Passage], with_pairs: bool, workers: int) -> Iterator[Mined]:
    """Results come in the order of the input."""
    return in_parallel(partial(_mine, with_pairs=with_pairs), in_tasks(passages, _CHARS_PER_TASK), workers)
