"""The second pass: settle each list's boundaries, and drop near-copies."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from case_hf.data.edges import choose_reading
from case_hf.data.lists import MIN_TERMS, Span
from case_hf.data.mining import Candidate
from case_hf.data.pairs import PAIR, known_reading
from case_hf.terms import term_key

_NEIGHBOURS = 3
_WORD = re.compile(r"\w+")


def _fingerprint(text: str, spans: list[Span], keys: Iterable[str]) -> bytes:
    before = _WORD.findall(text[: spans[0][0]][-200:])[-_NEIGHBOURS:]
    after = _WORD.findall(text[spans[-1][1] :][:200])[:_NEIGHBOURS]
    return hashlib.blake2b("\0".join([*before, *sorted(keys), *after]).casefold().encode(), digest_size=12).digest()


def finish_rows(
    candidates: Iterable[Candidate], listed: Mapping[str, int], dropped: Counter[str]
) -> Iterator[dict[str, Any]]:
    seen: set[bytes] = set()
    for text, doc, _, found in candidates:
        choose = known_reading if found.pattern == PAIR else choose_reading
        choices = [(spans, choose([text[start:end] for start, end in spans], listed)) for spans in found.readings]
        spans = [spans[choice] for spans, choice in choices if choice is not None]
        if len(spans) < len(choices):
            dropped["pairs with a term that no longer list holds"] += 1
            continue
        terms = [text[start:end] for start, end in spans]
        keys = set(map(term_key, terms))
        if len(keys) < min(MIN_TERMS, len(terms)):
            dropped["repeated terms"] += 1
            continue
        fingerprint = _fingerprint(text, spans, keys)
        if fingerprint in seen:
            dropped["near-copies"] += 1
            continue
        seen.add(fingerprint)
        yield {
            "text": text,
            "terms": terms,
            "term_spans": spans,
            "hypernym": found.hypernym and text[slice(*found.hypernym)],
            "pattern": found.pattern,
            "cue_span": found.cue_span,
            "doc": doc,
        }
