"""Queries from a file or standard input. A bad row becomes an error in its place."""

import io
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from case_hf.data.files import Row, column_key, format_of, missing_column, read_lines, read_rows, stream_lines
from case_hf.errors import InputError
from case_hf.queries import Query, parse_query

_NUMBER_COLUMNS = ("start", "end", "occurrence")


def _line_rows(lines: Iterator[str], name: object) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield Row(f"{name}, line {number}", {"text": line.strip()})


def _whole_number(value: Any) -> Any:
    """In a CSV file numbers are text, and pandas writes a column with gaps as 4.0."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 20 else value


@dataclass(frozen=True)
class QueryReader:
    seed: str | None = None
    occurrence: int | None = None
    text_column: str | None = None
    seed_column: str | None = None

    def read(self, file: Path | None) -> Iterator[Query | InputError]:
        if file is not None and format_of(file) not in ("text", None):
            columns = [self.text_column or "text", self.seed_column or "seed", *_NUMBER_COLUMNS]
            return map(self._parse, read_rows(file, list(map(column_key, columns))))
        if self.text_column or self.seed_column:
            raise InputError("--text-column and --seed-column need --input with a JSON Lines, CSV or Parquet file.")
        if file is not None and str(file) != "-":
            return map(self._parse, _line_rows(read_lines(file), file))
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
        return map(self._parse, _line_rows(stream_lines(stream, "standard input"), "standard input"))

    def _parse(self, row: Row) -> Query | InputError:
        if row.fault:
            return InputError(f"{row.place}: {row.fault}.")
        for column in filter(None, (self.text_column or "text", self.seed_column)):
            if column_key(column) not in row.fields:
                return InputError(missing_column(row.place, column, list(row.fields)))
        fields = {name: _whole_number(row.fields.get(name)) for name in _NUMBER_COLUMNS}
        fields["seed"] = row.fields.get(column_key(self.seed_column or "seed"))
        fields = {name: value for name, value in fields.items() if not isinstance(value, str) or value.strip()}
        try:
            text = row.fields[column_key(self.text_column or "text")]
            return parse_query({"text": "" if text is None else text, **fields}, self.seed, self.occurrence)
        except InputError as error:
            return InputError(f"{row.place}: {error}")
