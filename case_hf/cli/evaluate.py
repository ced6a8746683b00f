"""`case-hf evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from case_hf.cli.options import ModelOption
from case_hf.data.folder import Summary, read_split
from case_hf.errors import InputError
from case_hf.loading import load_pipeline


def _table(results: dict[str, dict[str, float]], titles: dict[str, str]) -> str:
    lines = [" " * 20 + "".join(f"{name:>11}" for name in results)]
    lines += [f"{title:20}" + "".join(f"{row[key]:11.2f}" for row in results.values()) for key, title in titles.items()]
    return "\n".join(lines)


def evaluate(
    data: Annotated[Path, typer.Option(help="A folder that `case-hf derive` wrote.")],
    model: ModelOption = None,
    thesaurus: Annotated[str | None, typer.Option(help="Also score this thesaurus: a folder or a Hub id.")] = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Make choices on validation.")] = "test",
    max_queries: Annotated[int | None, typer.Option(min=1, help="Score a fixed sample of this size.")] = None,
    bare_seeds: Annotated[bool, typer.Option("--bare-seeds", help="Leave the sentences out.")] = False,
    without_hypernyms: Annotated[
        bool, typer.Option("--without-hypernyms", help="Cut each hypernym and its cue out of the sentence.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score a model on held-out lists, beside counts of which terms are listed together."""
    from case_hf.evaluation.evaluator import examples_from, score_ranker
    from case_hf.evaluation.metrics import CUTOFFS, METRICS
    from case_hf.evaluation.outcomes import estimate
    from case_hf.evaluation.rankers import CountRanker, ModelRanker, Ranker
    from case_hf.thesaurus import Thesaurus

    summary = Summary.load(data)
    if not summary.lists.get(split):
        raise InputError(f"The {split} split of {data} is empty. Derive the dataset from more text.")
    rankers: dict[str, Ranker] = {"model": ModelRanker(load_pipeline(model))}
    rankers |= {"thesaurus": Thesaurus.from_pretrained(thesaurus)} if thesaurus else {}
    rankers["counts"] = CountRanker((row.terms for row in read_split(data, "train")), summary.min_term_count)
    results = {}
    for name, ranker in rankers.items():
        examples = examples_from(read_split(data, split, without_hypernyms), max_queries, with_context=not bare_seeds)
        outcomes = score_ranker(ranker, examples, f"Scoring the {name}")
        results[name] = outcomes.means() | {"recall@10 margin": estimate(outcomes.values(), outcomes.sentences).margin}
    if as_json:
        print(json.dumps({"split": split, "queries": len(outcomes.hits), **results}))
    else:
        titles = {f"{key}@{cutoff}": f"{title}@{cutoff}" for key, title in METRICS.items() for cutoff in CUTOFFS}
        titles["recall@10 margin"] = "95% margin of R@10"
        print(f"{len(outcomes.hits):,} {split} queries, in percent\n{_table(results, titles)}")
