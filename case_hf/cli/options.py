"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.data.files import format_of, read_lines, read_rows
from case_hf.errors import InputError
from case_hf.terms import tidy

ModelOption = Annotated[str | None, typer.Option(help="A model folder or Hub id. By default, the bundled model.")]
CandidatesOption = Annotated[
    Path | None, typer.Option(help='Rank only these phrases: a file with one a line, or a table with a "term" column.')
]


def read_candidates(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    if format_of(path) in ("text", None):
        phrases = list(read_lines(path))
    else:
        phrases = []
        for row in read_rows(path, ["term"]):
            if row.fault or not isinstance(phrase := row.fields.get("term"), str):
                raise InputError(f"{row.place}: {row.fault or 'there is no text under the name term'}.")
            phrases.append(phrase)
    if not (phrases := list(filter(None, map(tidy, phrases)))):
        raise InputError(f"{path} holds no candidate. Write one phrase a line.")
    return phrases
