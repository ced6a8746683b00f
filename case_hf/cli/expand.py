"""`case-hf expand`"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from tqdm.auto import tqdm

from case_hf.cli.options import CandidatesOption, ModelOption, read_candidates
from case_hf.cli.query_files import QueryReader
from case_hf.cli.terminal import printable
from case_hf.errors import InputError
from case_hf.loading import load_pipeline
from case_hf.pipeline import DEFAULT_BATCH_SIZE, Expansion
from case_hf.queries import Query, parse_query

_EVIDENCE_SHOWN = 3


def _as_table(expansions: list[Expansion]) -> str:
    width = max((len(expansion["term"]) for expansion in expansions), default=0)
    lines = []
    for expansion in expansions:
        evidence = (f"{item['word']} {item['weight']:.0%}" for item in expansion.get("evidence", [])[:_EVIDENCE_SHOWN])
        lines.append(f"{expansion['score']:.3f}  {expansion['term']:{width}}  {', '.join(evidence)}".rstrip())
    return "\n".join(lines)


def _as_line(expansions: list[Expansion]) -> str:
    return "\t".join(expansion["term"] for expansion in expansions)


def _answer_all(
    answer: Callable[[list[Query]], list[list[Expansion]]], queries: Iterator[Query | InputError], batch_size: int
) -> Iterator[list[Expansion] | InputError]:
    while batch := list(islice(queries, batch_size)):
        answers = iter(answer([query for query in batch if isinstance(query, Query)]))
        yield from (next(answers) if isinstance(query, Query) else query for query in batch)


def _given_text(text: str, seed: str | None, occurrence: int | None) -> Query | InputError:
    try:
        return parse_query(text, seed, occurrence)
    except InputError as error:
        return error


def expand(
    text: Annotated[str | None, typer.Argument(help='Such as "She sliced an [apple]."', show_default=False)] = None,
    seed: Annotated[str | None, typer.Option(help="The seed, if brackets do not mark it.")] = None,
    occurrence: Annotated[int | None, typer.Option(help="Which match of --seed is meant, counted from 0.")] = None,
    file: Annotated[
        Path | None, typer.Option("--input", help="Queries: text with one a line, JSON Lines, CSV or Parquet.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help='The column of text, if not "text".')] = None,
    seed_column: Annotated[str | None, typer.Option(help='The column of each row\'s seed, if not "seed".')] = None,
    like: Annotated[list[str] | None, typer.Option(help="Another example of the class. May be repeated.")] = None,
    unlike: Annotated[list[str] | None, typer.Option(help="An example of what is not wanted. May be repeated.")] = None,
    candidates: CandidatesOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the words that speak for each term.")] = False,
    model: ModelOption = None,
    top_k: Annotated[int | None, typer.Option(min=1, help="How many terms: 10, or all the candidates.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each query.")] = False,
) -> None:
    """Print the terms that fit where the seed stands. With no TEXT or --input, read standard input."""
    if text is not None and file is not None:
        raise InputError("Give either TEXT or --input, not both.")
    is_typed = text is None and file is None and sys.stdin.isatty()
    is_bulk = text is None and not is_typed
    if is_bulk and explain and not as_json:
        raise InputError("For many queries, --explain needs --json.")
    reader = QueryReader(seed, occurrence, text_column, seed_column)
    queries = reader.read(file) if text is None else iter([_given_text(text, seed, occurrence)])
    phrases = read_candidates(candidates)
    answer = partial(load_pipeline(model), top_k=top_k, like=like, unlike=unlike, candidates=phrases, explain=explain)
    if is_typed:
        print("Type one query a line, such as: She sliced an [apple].", file=sys.stderr)

    show = json.dumps if as_json else _as_line if is_bulk else _as_table
    results = _answer_all(answer, queries, DEFAULT_BATCH_SIZE if is_bulk else 1)
    total = failed = 0
    # In one terminal with the results, a bar would be torn by them.
    for result in tqdm(
        results, "Expanding", unit=" rows", disable=None if is_bulk and not sys.stdout.isatty() else True
    ):
        total += 1
        if not isinstance(result, InputError):
            print(printable(show(result)))
            continue
        failed += 1
        message = f"Error: {printable(str(result))}"
        tqdm.write(message, file=sys.stderr)
        if as_json or (is_bulk and not sys.stdout.isatty()):
            print(json.dumps({"error": str(result)}) if as_json else " ".join(message.split()))
    if not total:
        raise InputError('The input holds no query. Give one a line, such as "She sliced an [apple]."')
    if failed:
        raise typer.Exit(1)
