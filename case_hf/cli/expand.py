"""`case-hf expand`"""

import io
import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from case_hf.cli.models import ModelOption, load_pipeline
from case_hf.cli.terminal import printable
from case_hf.data.files import Row, format_of, read_lines, read_rows, stream_lines
from case_hf.errors import InputError
from case_hf.pipeline import DEFAULT_BATCH_SIZE, DEFAULT_TOP_K, ContextExpansionPipeline, Expansion
from case_hf.queries import Query, parse_query

_NUMBER_COLUMNS = ("start", "end", "occurrence")
_COLUMNS = ("text", "seed", *_NUMBER_COLUMNS)


def _line_rows(lines: Iterator[str], name: object) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield Row(f"{name}, line {number}", {"text": line.strip()})


def _rows(file: Path | None) -> Iterator[Row]:
    if file is None or str(file) == "-":
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
        return _line_rows(stream_lines(stream, "standard input"), "standard input")
    return _line_rows(read_lines(file), file) if format_of(file) in ("text", None) else read_rows(file, _COLUMNS)


def _parse(row: Row, seed: str | None, occurrence: int | None) -> Query | InputError:
    # In a CSV file, numbers are text and an unused cell is empty.
    fields: dict[str, Any] = {name: value for name, value in row.fields.items() if value != "" or name == "text"}
    for name in _NUMBER_COLUMNS:
        if isinstance(value := fields.get(name), str) and value.strip().isdecimal():
            fields[name] = int(value)
    try:
        if row.fault:
            raise InputError(row.fault)
        return parse_query(fields, seed, occurrence)
    except InputError as error:
        return InputError(f"{row.place}: {error}") if row.place else error


def _show(expansions: list[Expansion]) -> str:
    return "\n".join(f"{expansion['score']:.3f}  {printable(expansion['term'])}" for expansion in expansions)


def _answer_all(
    expand: ContextExpansionPipeline, queries: Iterator[Query | InputError], top_k: int, batch_size: int
) -> Iterator[tuple[Query, list[Expansion]] | InputError]:
    while batch := list(islice(queries, batch_size)):
        valid = [query for query in batch if isinstance(query, Query)]
        answers = zip(valid, expand(valid, top_k=top_k), strict=True)
        yield from (next(answers) if isinstance(query, Query) else query for query in batch)


def expand(
    text: Annotated[str | None, typer.Argument(help='Such as "She sliced an [apple]."', show_default=False)] = None,
    seed: Annotated[str | None, typer.Option(help="The seed, if brackets do not mark it.")] = None,
    occurrence: Annotated[int | None, typer.Option(help="Which match of --seed is meant, counted from 0.")] = None,
    file: Annotated[
        Path | None, typer.Option("--input", help="Queries: text with one a line, JSON Lines, CSV or Parquet.")
    ] = None,
    model: ModelOption = None,
    top_k: Annotated[int, typer.Option(min=1, help="How many terms to print.")] = DEFAULT_TOP_K,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each query.")] = False,
) -> None:
    """Print the terms that fit where the seed stands. With no TEXT or --input, read standard input."""
    if text is not None and file is not None:
        raise InputError("Give either TEXT or --input, not both.")
    is_typed = text is None and file is None and sys.stdin.isatty()
    if is_typed:
        print("Type one query a line, such as: She sliced an [apple].", file=sys.stderr)
    rows = _rows(file) if text is None else iter([Row("", {"text": text})])
    queries = (_parse(row, seed, occurrence) for row in rows)
    answered = failed = 0
    for answer in _answer_all(load_pipeline(model), queries, top_k, 1 if is_typed else DEFAULT_BATCH_SIZE):
        if isinstance(answer, InputError):
            failed += 1
            print(f"Error: {printable(str(answer))}", file=sys.stderr)
            if as_json:
                print(json.dumps({"error": str(answer)}))
            continue
        answered += 1
        query, expansions = answer
        if as_json:
            print(json.dumps(expansions))
        elif text is None:
            print(f"{printable(f'{query.left}[{query.seed}]{query.right}')}\n{_show(expansions)}\n")
        else:
            print(_show(expansions))
    if failed:
        raise typer.Exit(1)
    if not answered:
        raise InputError('The input holds no query. Give one a line, such as "She sliced an [apple]."')
