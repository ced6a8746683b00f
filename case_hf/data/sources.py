"""Read files, folders and Hub datasets as one stream of passages."""

import hashlib
import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from datasets import load_dataset

from case_hf.data.files import FORMATS, Row, column_key, format_of, missing_column, read_lines, read_rows
from case_hf.data.layout import Layout, passages
from case_hf.errors import InputError

HUB_PREFIX = "hf://datasets/"
_MAX_FAULTS_SHOWN = 20
_ID_PASSAGES = 50
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None  # "text"
    doc_column: str | None = None  # "doc", where there is one
    terms_column: str | None = None
    layout: Layout = Layout.AUTO
    hub_config: str | None = None
    hub_split: str = "train"
    max_records: int | None = None  # of each source
    skip_bad_records: bool = False


class Passage(NamedTuple):
    text: str
    doc: str
    doc_is_given: bool = False
    terms: tuple[str, ...] | None = None  # a ready-made group


Source = Path | str


def clean(text: str) -> str:
    """Remove what only typing or saving put in: line breaks, odd spaces and decomposed accents."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _content_id(text: str) -> str:
    """Made from the words, so that renaming or re-saving a file does not move it to another split."""
    return hashlib.blake2b(re.sub(r"\W+", "", clean(text)).encode(), digest_size=8).hexdigest()


def resolve_sources(names: Sequence[str], dropped: Counter[str], other_suffixes: tuple[str, ...] = ()) -> list[Source]:
    """Expand folders, and check every path before any work starts."""
    sources: list[Source] = []
    kinds = ", ".join(filter(None, (*FORMATS, *other_suffixes)))

    def is_readable(file: Path) -> bool:
        return format_of(file) is not None or file.name.lower().endswith(other_suffixes)

    for name in names:
        path = Path(name)
        if name.startswith(HUB_PREFIX):
            sources.append(name.rstrip("/"))
        elif path.is_dir():
            files = [file for file in sorted(path.rglob("*")) if file.is_file()]
            files = [file for file in files if not any(part[0] == "." for part in file.relative_to(path).parts)]
            readable = list(filter(is_readable, files))
            if not readable:
                raise InputError(f"The folder {name} has no file of a kind that can be read: {kinds}.")
            dropped["files of other kinds"] += len(files) - len(readable)
            sources += readable
        elif not path.exists():
            raise InputError(f"{name} does not exist. Check the path; a Hub dataset is written {HUB_PREFIX}org/name.")
        elif not is_readable(path):
            raise InputError(f"Cannot tell how to read {name}. Convert it to one of: {kinds}.")
        else:
            sources.append(path)
    return list({source.resolve() if isinstance(source, Path) else source: source for source in sources}.values())


def source_name(source: Source) -> str:
    """A name that is fit for a card: no local path."""
    return source.name if isinstance(source, Path) else source


def _hub_rows(source: str, options: ReadOptions) -> Iterator[Row]:
    try:
        rows = load_dataset(
            source.removeprefix(HUB_PREFIX), options.hub_config, split=options.hub_split, streaming=True
        )
        for number, record in enumerate(rows, 1):
            yield Row(f"{source}, row {number}", {column_key(name): value for name, value in record.items()})
    except Exception as error:  # datasets, the Hub client and the HTTP library share no base class
        advice = "Check the name, --hub-config, --hub-split, your connection and `hf auth login`."
        raise InputError(f"Cannot stream {source}: {error}\n{advice}") from error


def _group(value: Any) -> tuple[str, ...]:
    """A cell of terms: a list, a JSON list, or text split at the first it has of "|", ";", line break and ","."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except ValueError:
            raise InputError('the terms start like a JSON list but are none; write ["a", "b"] or a; b') from None
    if isinstance(value, str):
        value = value.split(next((mark for mark in "|;\n" if mark in value), ","))
    if not isinstance(value, list) or not all(isinstance(term, str) for term in value):
        raise InputError("the terms are not a list of strings")
    return tuple(filter(None, map(clean, value)))


def _passage(row: Row, options: ReadOptions) -> Passage:
    if row.fault:
        raise InputError(row.fault)
    for column in (options.terms_column or options.text_column or "text", options.text_column, options.doc_column):
        if column and column_key(column) not in row.fields:
            raise InputError(missing_column("the record", column, list(row.fields)).removesuffix("."))
    text = row.fields.get(column_key(options.text_column or "text"))
    if not isinstance(text, str | None):
        raise InputError(f"the text is a {type(text).__name__}, not a string")
    terms = _group(row.fields[column_key(options.terms_column)] or []) if options.terms_column else None
    doc = row.fields.get(column_key(options.doc_column or "doc"))
    doc = "" if doc is None else clean(str(doc))
    content = " ".join((text or "", *(terms or ())))
    if _SURROGATE.search(content + doc):
        raise InputError("the text holds half of a surrogate pair, which is not Unicode")
    return Passage(text or "", doc or _content_id(content), bool(doc), terms)


def _table_passages(source: Source, options: ReadOptions, dropped: Counter[str]) -> Iterator[Passage]:
    columns = (options.terms_column, options.text_column or "text", options.doc_column or "doc")
    wanted = [column_key(column) for column in columns if column]
    for row in read_rows(source, wanted) if isinstance(source, Path) else _hub_rows(source, options):
        try:
            yield _passage(row, options)
        except InputError as fault:
            if not options.skip_bad_records:
                raise InputError(
                    f"{row.place}: {fault}. To go on past such records, pass --skip-bad-records."
                ) from None
            dropped["bad records"] += 1
            if dropped["bad records"] <= _MAX_FAULTS_SHOWN:
                logger.warning("Skipped %s: %s.", row.place, fault)


def _text_passages(path: Path, options: ReadOptions) -> Iterator[Passage]:
    if options.terms_column:
        raise InputError(f"--terms-column needs a table, but {path} is plain text. Use JSON Lines, CSV or Parquet.")
    stream = passages(read_lines(path), options.layout)
    # More than the first passage, which many files may share as a heading.
    opening = list(islice(stream, _ID_PASSAGES))
    doc = _content_id(" ".join(opening))
    for text in chain(opening, stream):
        yield Passage(text, doc)


def read_passages(sources: Sequence[Source], options: ReadOptions, dropped: Counter[str]) -> Iterator[Passage]:
    for source in sources:
        if isinstance(source, Path) and format_of(source) == "text":
            stream = _text_passages(source, options)
        else:
            stream = _table_passages(source, options, dropped)
        yield from islice(stream, options.max_records)
