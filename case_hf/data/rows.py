"""The second pass: settle each list's boundaries, and drop near-copies."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import datasets
import pyarrow as pa

from case_hf.data.edges import choose_reading
from case_hf.data.lists import MIN_TERMS, Span
from case_hf.data.mining import read_candidates
from case_hf.data.pairs import PAIR, known_reading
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


def settle(line: str, listed: Mapping[str, int]) -> tuple[pa.Table, Counter[str]]:
    """The rows of one task's candidates, with their terms' keys and fingerprints; and what was dropped."""
    rows: list[dict[str, Any]] = []
    dropped: Counter[str] = Counter()
    for text, doc, found in read_candidates(line):
        choose = known_reading if found.pattern == PAIR else choose_reading
        choices = [(spans, choose([text[start:end] for start, end in spans], listed)) for spans in found.readings]
        spans = [spans[choice] for spans, choice in choices if choice is not None]
        if len(spans) < len(choices):
            dropped["pairs with a term that no longer list holds"] += 1
            continue
        terms = [text[start:end] for start, end in spans]
        keys = list(set(map(term_key, terms)))
        if len(keys) < min(MIN_TERMS, len(terms)):
            dropped["repeated terms"] += 1
            continue
        rows.append(
            {
                "text": text,
                "terms": terms,
                "term_spans": spans,
                "hypernym": found.hypernym and text[slice(*found.hypernym)],
                "pattern": found.pattern,
                "cue_span": found.cue_span,
                "doc": doc,
                "keys": keys,
                "fingerprint": _fingerprint(text, spans, keys),
            }
        )
    return pa.Table.from_pylist(rows, WORKING_SCHEMA), dropped


def without_near_copies(rows: pa.Table, seen: set[bytes]) -> pa.Table:
    """The rows whose fingerprints are new. These are added to `seen`."""
    is_new = []
    for fingerprint in rows["fingerprint"].to_pylist():
        is_new.append(fingerprint not in seen)
        seen.add(fingerprint)
    return rows.filter(pa.array(is_new, pa.bool_()))
