"""Turn the relations that share a sentence into one row."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from case_hf.data.lists import MIN_TERMS
from case_hf.data.mining import MAX_SENTENCE_CHARS
from case_hf.data.patterns import PATTERNS, Pattern
from case_hf.data.rows import WORKING_SCHEMA, working_row
from case_hf.data.selection import IMPRECISE, Selection
from case_hf.data.sources import clean
from case_hf.data.splits import sentence_id
from case_hf.data.webisa.dump import BIT_OF
from case_hf.data.webisa.locating import Sentence, fit, locate

MATCHED_SCHEMA = WORKING_SCHEMA.append(pa.field("provid", pa.int64()))
_RELATIONS_PER_TASK = 20_000


def whole_matches(file: Path) -> Iterator[pa.Table]:
    """Parts of a table that is in order of provid, with no provid in two of them."""
    pending: list[pa.Table] = []
    for batch in pq.ParquetFile(file, pre_buffer=False).iter_batches(_RELATIONS_PER_TASK):
        table = pa.concat_tables([*pending, pa.table(batch)])
        is_last = pc.equal(table["provid"], table["provid"][-1])
        yield table.filter(pc.invert(is_last))
        pending = [table.filter(is_last)]
    yield from pending


@lru_cache(maxsize=1 << 14)
def _patterns_in(bits: int) -> list[Pattern]:
    return [pattern for pattern in PATTERNS if bits & BIT_OF[pattern.id]]


def _row(relations: list[dict[str, Any]], selection: Selection) -> dict[str, Any] | str:
    """The row of one provid, or the reason why it has none."""
    first = relations[0]
    if first["sentence"] is None:
        return "lists whose sentence is missing"
    if len(first["sentence"]) > MAX_SENTENCE_CHARS:
        return f"sentences over {MAX_SENTENCE_CHARS:,} characters"
    sentence, readings = Sentence(clean(first["sentence"])), []
    for class_, group in groupby(relations, itemgetter("class")):
        members = list(group)
        instances = {member["instance"] for member in members}
        readings.append(locate(sentence, instances, class_, _patterns_in(members[0]["patterns"])))
    found = max(filter(None, readings), key=fit, default=None)
    if found is None or len(found.terms) < MIN_TERMS:
        return "lists whose cue or terms are not in the sentence"
    if not selection.accepts(found.pattern.name):
        return IMPRECISE
    text, doc = sentence.text, clean(first["pld"]) or sentence_id(sentence.text)
    row = working_row(text, found.terms, found.pattern.name, found.hypernym, found.cue, doc, selection)
    return row | {"provid": first["provid"]} if row else "repeated terms"


def match_rows(relations: pa.Table, selection: Selection) -> tuple[pa.Table, Counter[str]]:
    """Rows for relations in order of provid and class, and what was dropped."""
    outcomes = [_row(list(group), selection) for _, group in groupby(relations.to_pylist(), itemgetter("provid"))]
    rows = [outcome for outcome in outcomes if isinstance(outcome, dict)]
    return pa.Table.from_pylist(rows, MATCHED_SCHEMA), Counter(cause for cause in outcomes if isinstance(cause, str))
