"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.data.files import format_of, read_lines, read_rows
from case_hf.data.layout import Layout
from case_hf.errors import InputError
from case_hf.terms import tidy

ModelOption = Annotated[str | None, typer.Option(help="A model folder or Hub id. By default, the bundled model.")]
CandidatesOption = Annotated[
    Path | None, typer.Option(help='Rank only these phrases: a file with one a line, or a table with a "term" column.')
]
TextColumnOption = Annotated[str | None, typer.Option(help='The column of text, if not "text".')]
LayoutOption = Annotated[Layout, typer.Option(help="Plain text as wrapped paragraphs, or one record a line.")]
HubConfigOption = Annotated[str | None, typer.Option(help="A Hub dataset's configuration, such as 20231101.en.")]
HubSplitOption = Annotated[str, typer.Option(help="A Hub dataset's split.")]
MaxRecordsOption = Annotated[int | None, typer.Option(min=1, help="Read only this many records of each source.")]
SkipBadOption = Annotated[
    bool, typer.Option("--skip-bad-records", help="Report and count bad records, instead of stopping.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one for each core.")]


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
