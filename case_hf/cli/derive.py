"""`case-hf derive`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from case_hf.cli.options import (
    HubConfigOption,
    HubSplitOption,
    LayoutOption,
    MaxRecordsOption,
    SkipBadOption,
    TextColumnOption,
    WorkersOption,
)
from case_hf.data.folder import Summary
from case_hf.data.layout import Layout
from case_hf.data.selection import PAPER_SELECTION, Selection, SplitBy
from case_hf.errors import InputError
from case_hf.extras import require_extra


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
    output: Annotated[Path, typer.Option(help="A new folder for the dataset.")],
    sources: Annotated[
        list[str] | None,
        typer.Argument(help="Text, JSON Lines, CSV or Parquet files, folders, or hf://datasets/org/name."),
    ] = None,
    source_format: Annotated[
        Literal["text", "webisa"], typer.Option("--format", help="What the sources hold. webisa implies --paper.")
    ] = "text",
    min_term_count: Annotated[
        int | None, typer.Option(min=1, help="Lists that a term must be in to be a label. By default 1 to 5, by size.")
    ] = None,
    pairs: Annotated[
        bool, typer.Option("--pairs", help='Also train on lists of two, as in "salt and pepper".')
    ] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Take the paper's values for the next five options.")] = False,
    min_precision: Annotated[
        float | None, typer.Option(help="Keep only Hearst patterns this precise; 0 keeps them all. Paper: 0.5.")
    ] = None,
    frequent_only: Annotated[
        bool | None,
        typer.Option(
            "--frequent-only/--keep-rare",
            help="Drop terms below --min-term-count (then 10) from all splits. Paper: yes.",
        ),
    ] = None,
    lemmatize: Annotated[bool | None, typer.Option(help="Lower-case and lemmatize the text. Paper: yes.")] = None,
    split_by: Annotated[SplitBy | None, typer.Option(help="By default, document. Paper: sentence.")] = None,
    test_share: Annotated[float | None, typer.Option(help="By default, 0.05. Paper: 0.2.")] = None,
    license: Annotated[str | None, typer.Option(help="The sources' licence, for the cards, such as cc-by-4.0.")] = None,
    text_column: TextColumnOption = None,
    doc_column: Annotated[str | None, typer.Option(help='The column that names the document, if not "doc".')] = None,
    terms_column: Annotated[str | None, typer.Option(help="A column of ready-made groups of terms.")] = None,
    layout: LayoutOption = Layout.AUTO,
    hub_config: HubConfigOption = None,
    hub_split: HubSplitOption = "train",
    max_records: MaxRecordsOption = None,
    skip_bad_records: SkipBadOption = False,
    download: Annotated[bool, typer.Option("--download", help="WebIsA: fetch its archives (very large).")] = False,
    memory_limit: Annotated[float | None, typer.Option(min=1, help="WebIsA: GB of memory. By default, 4.")] = None,
    workers: WorkersOption = None,
    random_seed: Annotated[int, typer.Option(help="Changes which documents are held out.")] = 0,
) -> None:
    """Find the lists in a corpus, and write them as a dataset."""
    import datasets

    from case_hf.data.derive import derive
    from case_hf.data.sources import ReadOptions

    if not download:
        datasets.disable_progress_bars()
    reading = ReadOptions(
        text_column, doc_column, terms_column, layout, hub_config, hub_split, max_records, skip_bad_records
    )
    given: dict[str, Any] = {
        "min_term_count": min_term_count,
        "min_precision": min_precision,
        "frequent_only": frequent_only,
        "lemmatize": lemmatize,
        "split_by": split_by,
        "test_share": test_share,
    }
    selection = replace(
        PAPER_SELECTION if paper or source_format == "webisa" else Selection(),
        with_pairs=pairs,
        random_seed=random_seed,
        **{name: value for name, value in given.items() if value is not None},
    )
    if source_format == "webisa":
        require_extra("webisa", "duckdb")
        from case_hf.data.webisa.builder import DEFAULT_MEMORY_LIMIT, derive_webisa

        if reading != ReadOptions() or license:
            raise InputError("The options for columns, layout, records, the Hub and the licence are for --format text.")
        limit = memory_limit or DEFAULT_MEMORY_LIMIT
        summary = derive_webisa(
            sources or [], output, selection, download=download, memory_limit=limit, workers=workers
        )
    elif download or memory_limit:
        raise InputError("--download and --memory-limit are for --format webisa.")
    elif not sources:
        raise InputError("Give at least one source: a file, a folder or hf://datasets/org/name.")
    else:
        summary = derive(sources, output, reading, selection, license=license, workers=workers)
    print(_report(summary, output), file=sys.stderr)
