"""`case-hf evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from case_hf.cli.options import ModelOption
from case_hf.data.folder import Summary, read_split
from case_hf.errors import InputError
from case_hf.evaluation.evaluator import evaluate_ranker, examples_from
from case_hf.evaluation.metrics import CUTOFFS, METRICS
from case_hf.evaluation.rankers import CountRanker, ModelRanker, Ranker
from case_hf.loading import load_pipeline


def _table(results: dict[str, dict[str, float]]) -> str:
    lines = [" " * 10 + "".join(f"{name:>9}" for name in results)]
    for metric, title in METRICS.items():
        for cutoff in CUTOFFS:
            figures = "".join(f"{scores[f'{metric}@{cutoff}']:9.2f}" for scores in results.values())
            lines.append(f"{f'{title}@{cutoff}':10}{figures}")
    return "\n".join(lines)


def evaluate(
    data: Annotated[Path, typer.Option(help="A folder that `case-hf derive` wrote.")],
    model: ModelOption = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Make choices on validation.")] = "test",
    max_queries: Annotated[int | None, typer.Option(min=1, help="Score a fixed sample of this size.")] = None,
    bare_seeds: Annotated[bool, typer.Option("--bare-seeds", help="Leave the sentences out.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score a model on held-out lists, beside counts of which terms are listed together."""
    summary = Summary.load(data)
    examples = examples_from(read_split(data, split), max_queries, with_context=not bare_seeds)
    if not examples:
        raise InputError(f"The {split} split of {data} is empty. Derive the dataset from more text.")
    rankers: dict[str, Ranker] = {
        "model": ModelRanker(load_pipeline(model)),
        "counts": CountRanker((row.terms for row in read_split(data, "train")), summary.min_term_count),
    }
    results = {name: evaluate_ranker(ranker, examples, f"Scoring the {name}") for name, ranker in rankers.items()}
    if as_json:
        print(json.dumps({"split": split, "queries": len(examples), **results}))
    else:
        print(f"{len(examples):,} {split} queries, in percent\n{_table(results)}")
