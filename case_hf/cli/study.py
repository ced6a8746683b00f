"""`case-hf study`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from case_hf.extras import require_extra


def study(
    output: Annotated[Path, typer.Option(help="A folder for the results. A study that is there goes on.")],
    sources: Annotated[
        list[str] | None, typer.Argument(help="Text to derive from, with the preset's settings.")
    ] = None,
    data: Annotated[Path | None, typer.Option(help="Or a folder that `case-hf derive` wrote.")] = None,
    preset: Annotated[Literal["paper", "quick"], typer.Option(help="quick only shows that all works.")] = "paper",
    table: Annotated[list[int] | None, typer.Option(min=1, max=6, help="Run only this table. May be repeated.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Paper: 10.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Lists in a step. Paper: 37, for 128 samples.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Paper preset: 0.001.")] = None,
    decay: Annotated[float | None, typer.Option(help="The rate's share that is left after an epoch. Paper: 1.")] = None,
    bert_queries: Annotated[int | None, typer.Option(min=0, help="Queries for BERT. 0 needs no download.")] = None,
    bert: Annotated[str | None, typer.Option(help="The model to prompt. By default, BERT-base.")] = None,
    random_seed: Annotated[int, typer.Option(help="The first of the runs' random seeds.")] = 0,
) -> None:
    """Rerun the experiments of the CASE paper, and print its tables."""
    require_extra("study", "gensim", "matplotlib")
    import datasets

    from case_hf.study.plan import PRESETS
    from case_hf.study.runs import run_study

    def given(**values: Any) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value is not None}

    datasets.disable_progress_bars()
    budget = given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, decay=decay)
    training = replace(PRESETS[preset].training, random_seed=random_seed, **budget)
    settings = replace(PRESETS[preset], training=training, **given(bert_queries=bert_queries, bert=bert))
    print(run_study(output, settings, data, sources or (), table or ()), end="")
