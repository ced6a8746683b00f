"""`case-hf grow`"""

import csv
import io
import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from case_hf.cli.options import CandidatesOption, ModelOption, read_candidates
from case_hf.cli.terminal import printable
from case_hf.growing import TermList
from case_hf.loading import load_pipeline
from case_hf.outputs import staged_file

Format = Literal["text", "csv", "spacy"]
_FORMAT_OF_SUFFIX: dict[str, Format] = {".csv": "csv", ".jsonl": "spacy"}
_VERDICTS = {"": True, "y": True, "yes": True, "n": False, "no": False, "q": None, "quit": None}


def _ask(term: str) -> bool | None:
    while True:
        print(f"{printable(term)}? [Y]es, [n]o, [q]uit: ", end="", file=sys.stderr, flush=True)
        try:
            answer = input().strip().lower()
        except EOFError:
            return None
        if answer in _VERDICTS:
            return _VERDICTS[answer]


def _written(terms: list[str], kind: Format, label: str) -> str:
    if kind == "spacy":
        return "".join(json.dumps({"label": label, "pattern": term}) + "\n" for term in terms)
    if kind == "text":
        return "".join(f"{term}\n" for term in terms)
    # A spreadsheet would run a cell that starts like a formula.
    cells = [f"'{term}" if term.startswith(("=", "+", "-", "@")) else term for term in terms]
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows([cell] for cell in ["term", *cells])
    return table.getvalue()


def grow(
    seeds: Annotated[list[str], typer.Argument(help="A few members of the class. Three do better than one.")],
    model: ModelOption = None,
    candidates: CandidatesOption = None,
    text: Annotated[str | None, typer.Option(help="A sentence with one of the seeds, to show their sense.")] = None,
    size: Annotated[int, typer.Option(min=1, max=10_000, help="The most terms, with the seeds.")] = 30,
    ask: Annotated[bool, typer.Option("--ask", help="Accept or reject each term; the answers steer the rest.")] = False,
    output: Annotated[Path | None, typer.Option(help="A new file. By default, standard output.")] = None,
    kind: Annotated[
        Format | None, typer.Option("--format", help="By default csv for .csv, spacy for .jsonl, else text.")
    ] = None,
    label: Annotated[str, typer.Option(help="The entity label of spaCy patterns.")] = "TERM",
) -> None:
    """Grow seeds into a list of their class. It stops early when no more terms belong."""
    kind = kind or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "text")
    # The file is claimed first, so that nobody answers questions for a list that cannot be saved.
    with staged_file(output) if output else nullcontext() as draft:
        term_list = TermList(load_pipeline(model), seeds, text, read_candidates(candidates))
        try:
            term_list.grow(size, _ask if ask else None)
        except KeyboardInterrupt:
            if not ask:
                raise
        if len(term_list.terms) < size and not ask:
            print(f"Stopped at {len(term_list.terms)} terms: the rest do not fit. --ask goes further.", file=sys.stderr)
        written = _written(term_list.terms, kind, label)
        if draft is None:
            print(printable(written), end="")
        else:
            draft.write_text(written, encoding="utf-8")
