"""Read lines and table rows from local files. Every command that takes a user's file comes through here."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from case_hf.errors import InputError

MAX_RECORD_CHARS = 50_000_000
FORMATS = {
    "": "text",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
}


class Row(NamedTuple):
    place: str  # "notes.csv, line 7"
    fields: dict[str, Any]  # by lower-case column name
    fault: str | None = None  # why the row could not be read


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str | None:
    return FORMATS.get((path.with_suffix("") if _is_gzip(path) else path).suffix.lower())


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.") from error
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the path, and that the file is whole.") from error


def stream_lines(stream: IO[str], name: object) -> Iterator[str]:
    with _explained(name):
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_CHARS + 1), ""), 1):
            if len(line) > MAX_RECORD_CHARS:
                raise InputError(f"{name}, line {number} is over {MAX_RECORD_CHARS:,} characters. Split it up.")
            if "\0" in line:
                raise InputError(f"{name}, line {number} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
            yield line


def read_lines(path: Path) -> Iterator[str]:
    with _explained(path), (gzip.open if _is_gzip(path) else open)(path, "rt", encoding="utf-8-sig") as stream:
        yield from stream_lines(stream, path)


def column_key(name: str) -> str:
    return name.strip().lower()


def missing_column(place: object, wanted: str, present: Sequence[str]) -> str:
    found = ", ".join(map(repr, present[:20]))[:300]
    return f"{place} has no column {wanted!r}, only: {found}. Rename the column, or name it with its --…-column option."


def _json_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield Row(place, {}, f"not valid JSON ({getattr(error, 'msg', error)}); write one object on each line")
            continue
        if isinstance(record, dict):
            yield Row(place, {column_key(name): value for name, value in record.items()})
        else:
            yield Row(place, {}, "not a JSON object; write one object on each line")


def _csv_rows(path: Path, required: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_RECORD_CHARS)
    lines, offset, header_line = read_lines(path), 0, ""
    for header_line in lines:
        if header_line.strip(" \t\n,;"):
            break
        offset += 1
    else:
        return
    # The delimiter is the one that makes the required column appear in the header.
    delimiters = "\t,;" if ".tsv" in path.name.lower() else ",;\t"
    headers = {mark: [*map(column_key, next(csv.reader([header_line], delimiter=mark)))] for mark in delimiters}
    delimiter = next((mark for mark, header in headers.items() if required in header), None)
    if delimiter is None:
        raise InputError(
            missing_column(f"The header of {path}, line {offset + 1}", required, max(headers.values(), key=len))
        )
    header = headers[delimiter]
    if header.count(required) > 1:
        raise InputError(f"{path} has more than one column named {required!r}. Rename all but one.")

    reader = csv.reader(chain([header_line], lines), delimiter=delimiter, strict=True, skipinitialspace=True)
    next(reader)
    while True:
        place = f"{path}, line {offset + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Row(place, {}, f"broken quoting ({error}); put the field in quotes and double the quotes in it")
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield Row(
                place, {}, f"{len(cells)} fields under {len(header)} columns; quote text that holds {delimiter!r}"
            )
        elif any(cell.strip() for cell in cells):
            yield Row(place, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))


def _parquet_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    with _explained(path), (gzip.open if _is_gzip(path) else open)(path, "rb") as stream:
        table = pq.ParquetFile(stream)
        names = table.schema_arrow.names
        if columns[0] not in map(column_key, names):
            raise InputError(missing_column(path, columns[0], names))
        batches = table.iter_batches(batch_size=1024, columns=[name for name in names if column_key(name) in columns])
        for number, record in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
            yield Row(f"{path}, row {number}", {column_key(name): value for name, value in record.items()})


def read_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """The rows of a JSON Lines, CSV or Parquet file. `columns` are those in use; the first is required."""
    match format_of(path):
        case "csv":
            return _csv_rows(path, columns[0])
        case "parquet":
            return _parquet_rows(path, columns)
        case _:
            return _json_rows(path)
