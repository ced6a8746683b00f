"""The second pass: settle each list's boundaries, and drop near-copies."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import Any

import datasets
import pyarrow as pa

from case_hf.data.edges import choose_reading
from case_hf.data.lemmas import lemmatized
from case_hf.data.lists import MIN_TERMS, Span
from case_hf.data.mining import read_candidates
from case_hf.data.pairs import PAIR, known_reading
from case_hf.data.selection import IMPRECISE, Selection
from case_hf.data.splits import sentence_id
from case_hf.terms import term_key

_OFFSETS = datasets.List(datasets.Value("int32"))
FEATURES = datasets.Features(
    text=datasets.Value("string"),
    terms=datasets.List(datasets.Value("string")),
    term_spans=datasets.List(_OFFSETS),
    hypernym=datasets.Value("string"),
    pattern=datasets.Value("string"),
    cue_span=_OFFSETS,
    doc=datasets.Value("string"),
)
WORKING_SCHEMA = pa.schema([*FEATURES.arrow_schema, ("keys", pa.list_(pa.string())), ("fingerprint", pa.binary())])
_NEIGHBOURS = 3
_WORD = re.compile(r"\w+")


def _fingerprint(text: str, spans: list[Span], keys: Iterable[str]) -> bytes:
    before = _WORD.findall(text[: spans[0][0]][-200:])[-_NEIGHBOURS:]
    after = _WORD.findall(text[spans[-1][1] :][:200])[:_NEIGHBOURS]
    return hashlib.blake2b("\0".join([*before, *sorted(keys), *after]).casefold().encode(), digest_size=12).digest()


def working_row(
    text: str, spans: list[Span], pattern: str, hypernym: Span | None, cue: Span | None, doc: str, selection: Selection
) -> dict[str, Any] | None:
    """A row with its terms' keys and its fingerprint; None if it is no list without its repeats."""
    keys = list({term_key(text[start:end]) for start, end in spans})
    if len(keys) < min(MIN_TERMS, len(spans)):
        return None
    if selection.lemmatize:
        text, moved = lemmatized(text, spans, [span for span in (hypernym, cue) if span])
        spans, hypernym, cue = list(map(moved, spans)), hypernym and moved(hypernym), cue and moved(cue)
        keys = list({term_key(text[start:end]) for start, end in spans})
    return {
        "text": text,
        "terms": [text[start:end] for start, end in spans],
        "term_spans": spans,
        "hypernym": hypernym and text[slice(*hypernym)],
        "pattern": pattern,
        "cue_span": cue,
        "doc": sentence_id(text) if selection.split_by == "sentence" else doc,
        "keys": keys,
        "fingerprint": _fingerprint(text, spans, keys),
    }


def settle(line: str, listed: Mapping[str, int], selection: Selection) -> tuple[pa.Table, Counter[str]]:
    """The rows of one task's candidates, with their terms' keys and fingerprints; and what was dropped."""
    rows: list[dict[str, Any]] = []
    dropped: Counter[str] = Counter()
    for text, doc, found in read_candidates(line):
        if not selection.accepts(found.pattern):
            dropped[IMPRECISE] += 1
            continue
        choose = known_reading if found.pattern == PAIR else choose_reading
        choices = [(spans, choose([text[start:end] for start, end in spans], listed)) for spans in found.readings]
        spans = [spans[choice] for spans, choice in choices if choice is not None]
        if len(spans) < len(choices):
            dropped["pairs with a term that no longer list holds"] += 1
        elif row := working_row(text, spans, found.pattern, found.hypernym, found.cue_span, doc, selection):
            rows.append(row)
        else:
            dropped["repeated terms"] += 1
    return pa.Table.from_pylist(rows, WORKING_SCHEMA), dropped


def without_near_copies(rows: pa.Table, seen: set[bytes]) -> pa.Table:
    """The rows whose fingerprints are new. These are added to `seen`."""
    is_new = []
    for fingerprint in rows["fingerprint"].to_pylist():
        is_new.append(fingerprint not in seen)
        seen.add(fingerprint)
    return rows.filter(pa.array(is_new, pa.bool_()))


def with_frequent_terms_only(rows: pa.Table, frequent: Container[str]) -> pa.Table:
    """The rows with three terms or more whose keys are `frequent`. Their other terms stay in the text alone."""
    kept = []
    for row in rows.to_pylist():
        row["keys"] = [key for key in row["keys"] if key in frequent]
        if len(row["keys"]) >= MIN_TERMS:
            places = [place for place, term in enumerate(row["terms"]) if term_key(term) in frequent]
            kept.append(row | {name: [row[name][place] for place in places] for name in ("terms", "term_spans")})
    return pa.Table.from_pylist(kept, rows.schema)
