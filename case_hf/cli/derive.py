"""`case-hf derive`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from case_hf.data.folder import Summary
from case_hf.data.layout import Layout


def _report(summary: Summary, output: Path) -> str:
    def section(title: str, counts: dict[str, int]) -> list[str]:
        return [title, *(f"{count:>12,}  {name}" for name, count in counts.items())] if counts else []

    return "\n".join(
        [
            *section(
                f"Kept {sum(summary.lists.values()):,} lists from {summary.sentences:,} sentences:", summary.lists
            ),
            *section("By pattern:", summary.patterns),
            *section("Dropped:", summary.dropped),
            f"{summary.frequent_terms:,} of {summary.distinct_terms:,} training terms are in "
            f"{summary.min_term_count} or more lists, and become labels.",
            f"Wrote {output}.",
        ]
    )


def derive(
    sources: Annotated[
        list[str], typer.Argument(help="Text, JSON Lines, CSV or Parquet files, folders, or hf://datasets/org/name.")
    ],
    output: Annotated[Path, typer.Option(help="A new folder for the dataset.")],
    min_term_count: Annotated[
        int | None, typer.Option(min=1, help="Lists that a term must be in to be a label. By default 1 to 5, by size.")
    ] = None,
    pairs: Annotated[
        bool, typer.Option("--pairs", help='Also train on lists of two, as in "salt and pepper".')
    ] = False,
    source_format: Annotated[Literal["text"], typer.Option("--format", help="What the sources hold.")] = "text",
    text_column: Annotated[str | None, typer.Option(help='The column of text, if not "text".')] = None,
    doc_column: Annotated[str | None, typer.Option(help='The column that names the document, if not "doc".')] = None,
    terms_column: Annotated[str | None, typer.Option(help="A column of ready-made groups of terms.")] = None,
    layout: Annotated[
        Layout, typer.Option(help="Plain text as wrapped paragraphs, or one record a line.")
    ] = Layout.AUTO,
    hub_config: Annotated[str | None, typer.Option(help="A Hub dataset's configuration, such as 20231101.en.")] = None,
    hub_split: Annotated[str, typer.Option(help="A Hub dataset's split.")] = "train",
    max_records: Annotated[int | None, typer.Option(min=1, help="Read only this many records of each source.")] = None,
    skip_bad_records: Annotated[
        bool, typer.Option("--skip-bad-records", help="Report and count bad records, instead of stopping.")
    ] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one for each core.")] = None,
    random_seed: Annotated[int, typer.Option(help="Changes which documents are held out.")] = 0,
) -> None:
    """Find the lists in a corpus, and write them as a dataset."""
    import datasets

    from case_hf.data.derive import derive
    from case_hf.data.sources import ReadOptions

    datasets.disable_progress_bars()
    options = ReadOptions(
        text_column, doc_column, terms_column, layout, hub_config, hub_split, max_records, skip_bad_records
    )
    summary = derive(
        sources,
        output,
        options,
        min_term_count=min_term_count,
        with_pairs=pairs,
        random_seed=random_seed,
        workers=workers,
    )
    print(_report(summary, output), file=sys.stderr)
