"""Read the dump's CSV files, loose or in nested archives, and write each as Parquet."""

import csv
import gzip
import json
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from case_hf.data.patterns import PATTERNS
from case_hf.data.selection import Selection
from case_hf.errors import InputError

# A set of patterns is a number, with one bit for each.
BIT_OF = {pattern.id: 1 << place for place, pattern in enumerate(PATTERNS)}
SCHEMAS = {
    "tuples": pa.schema({"provid": pa.int64(), "class": pa.string(), "instance": pa.string(), "patterns": pa.int64()}),
    "contexts": pa.schema({"provid": pa.int64(), "sentence": pa.string(), "pld": pa.string()}),
}
ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz")
TABLE_SUFFIXES = (".csv", ".csv.gz")
_COLUMNS = {"tuples": ("instance", "class", "modifications"), "contexts": ("provid", "sentence", "pld")}
_MAX_FIELD_CHARS = 2**31 - 1
_MAX_PROVID = 2**63 - 1
_ROWS_AT_ONCE = 100_000
_BLOCK = 1 << 20


def _open(path: Path) -> Any:
    # By content: a download is stored under a hash, with no suffix.
    with path.open("rb") as stream:
        is_gzip = stream.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzip else path.open("rb")


def _tables(name: str, stream: IO[bytes], is_archive: bool) -> Iterator[tuple[str, IO[bytes]]]:
    if not is_archive:
        yield name, stream
        return
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            content, inner = archive.extractfile(member) if member.isfile() else None, member.name.lower()
            if content and not Path(inner).name.startswith((".", "readme", "license")):
                content = gzip.GzipFile(fileobj=content) if inner.endswith("gz") else content  # type: ignore[assignment]
                yield from _tables(f"{name}: {member.name}", content, inner.endswith(ARCHIVE_SUFFIXES))
        # An archive ends with two blocks of zeros, but `tarfile` takes any missing or damaged header for the first.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("the archive has no end")
    while stream.read(_BLOCK):  # gzip's checksum comes after the archive's end
        pass


def _kind(name: str, header: list[str]) -> str:
    for kind, columns in _COLUMNS.items():
        if set(columns) <= set(header):
            return kind
    raise InputError(
        f"{name} has the header {','.join(header)[:200]!r}. A WebIsA file starts with "
        "_id,instance,class,frequency,pidspread,pldspread,modifications or with _id,provid,sentence,pld."
    )


def _provid(text: str) -> int:
    if not 0 <= (provid := int(text)) <= _MAX_PROVID:
        raise ValueError(text)
    return provid


def _relations(instance: str, class_: str, cell: str, wanted: int, counts: Counter[str]) -> list[tuple]:
    """A row is a pair of head words. Each of its variants has its own modifiers, patterns and sentences."""
    relations = []
    for variant in json.loads(cell):
        provids = [_provid(provid) for provid in variant["provids"].split(";") if provid]
        patterns = sum({BIT_OF.get(pattern_id, 0) for pattern_id in variant["pids"].split(";")})
        if not patterns & wanted:
            counts["relations with no pattern of enough precision"] += len(provids)
            continue
        parts = (variant["cpremod"], class_, variant["cpostmod"]), (variant["ipremod"], instance, variant["ipostmod"])
        phrases = [" ".join(" ".join(words).split()).encode(errors="replace").decode() for words in parts]
        relations += [(provid, *phrases, patterns) for provid in provids]
    return relations


def _rows(
    reader: Iterator[list[str]], header: list[str], kind: str, wanted: int, counts: Counter[str]
) -> Iterator[tuple]:
    places = [header.index(column) for column in _COLUMNS[kind]]
    while True:
        try:
            if not (cells := next(reader)):
                continue
            if len(cells) != len(header):
                raise ValueError(cells)
            first, second, third = (cells[place] for place in places)
            is_tuple = kind == "tuples"
            rows = _relations(first, second, third, wanted, counts) if is_tuple else [(_provid(first), second, third)]
        except StopIteration:
            return
        except (csv.Error, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            counts["rows that cannot be parsed"] += 1
        else:
            yield from rows


def _convert_table(name: str, stream: IO[bytes], stem: Path, wanted: int) -> None:
    # A text wrapper cannot take a streamed member, and the dump declares no encoding.
    lines = (line.replace(b"\0", b"").decode("utf-8", "replace") for line in stream)
    first = next((line for line in lines if line.strip()), "")
    reader, counts = csv.reader(chain([first.removeprefix("\ufeff")], lines)), Counter[str]()
    try:
        header = [column.strip().lower() for column in next(reader, [])]
    except csv.Error:
        header = [first]
    schema = SCHEMAS[kind := _kind(name, header)]
    rows = _rows(reader, header, kind, wanted, counts)
    with pq.ParquetWriter(stem.with_suffix(f".{kind}.parquet"), schema) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(pa.table(list(zip(*batch, strict=True)), schema=schema))
    # Written last, so it marks the table as done.
    (draft := stem.with_suffix(".partial")).write_text(json.dumps(counts), encoding="utf-8")
    draft.replace(stem.with_suffix(".json"))


def convert_source(numbered: tuple[int, Path], folder: Path, selection: Selection) -> None:
    """Write `N-M.tuples.parquet` or `N-M.contexts.parquet` for each table of source N, skipping those that are done."""
    number, path = numbered
    if (done := folder / f"{number}.done").exists():
        return
    csv.field_size_limit(_MAX_FIELD_CHARS)
    wanted = sum(BIT_OF[pattern.id] for pattern in PATTERNS if selection.accepts(pattern.name))
    try:
        with _open(path) as stream:
            is_archive = not path.name.lower().endswith(TABLE_SUFFIXES)
            for place, (name, table) in enumerate(_tables(str(path), stream, is_archive)):
                if not (stem := folder / f"{number}-{place}").with_suffix(".json").exists():
                    _convert_table(name, table, stem, wanted)
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). Download it again.") from error
    done.touch()
