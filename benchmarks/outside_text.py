"""Quality on outside text: a model, the same model with parts switched off, the counts and BERT.

python benchmarks/outside_text.py SCORE_PY [--model M] [--data DATASET] [--bert] [--no-ablation]

SCORE_PY is the scoring script of the outside sets, which knows where they are. It needs nltk.
"""

import argparse
import runpy
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from case_hf import ContextExpansionPipeline
from case_hf.data.folder import Summary, read_split
from case_hf.evaluation.bert_prompt import BertRanker
from case_hf.evaluation.evaluator import examples_from, recall_at_10
from case_hf.evaluation.rankers import CountRanker, ModelRanker, Ranker
from case_hf.lexicon import NO_TERM
from case_hf.loading import load_pipeline
from case_hf.queries import parse_query
from case_hf.ranking import variant_of

BATCH_SIZE, VALIDATION_QUERIES = 64, 2000


def rank_all(ranker: Ranker, rows: Sequence[dict[str, Any]], top_k: int = 20) -> list[list[str]]:
    queries = list(map(parse_query, rows))
    return [terms for i in range(0, len(rows), BATCH_SIZE) for terms in ranker.rank(queries[i : i + BATCH_SIZE], top_k)]


def figures(score: dict[str, Any], ranker: Ranker) -> str:
    lists, senses, realistic = (score["load"](f"{name}.jsonl") for name in ("everyday-lists", "word-senses", "queries"))
    recall, margin = score["recall"](lists, rank_all(ranker, lists))
    accuracy = score["sense_accuracy"](senses, rank_all(ranker, senses))
    answered = sum(
        bool(set(map(score["key"], terms)) & set(map(score["key"], row["examples"])))
        for row, terms in zip(realistic, rank_all(ranker, realistic, 10), strict=True)
    )
    return f"everyday {recall:.1f} ± {margin:.1f}, senses {accuracy:.1f}, realistic {answered}"


def ablations(expand: ContextExpansionPipeline) -> Iterator[tuple[str, AbstractContextManager]]:
    model, lexicon = expand.model, expand.tokenizer.lexicon
    yield "no sentence", patch.object(model.config, "context_window", 0)
    yield "no links", patch.object(model, "links", None)
    yield "every seed from its spelling", patch.object(lexicon, "terms_meant_by", lambda _: [NO_TERM] * 3)
    yield "no sibling filter", patch("case_hf.pipeline.unwanted_for", lambda query, *_: variant_of(query.seed))


def report_term_sets(score: dict[str, Any], expand: ContextExpansionPipeline, counts: CountRanker) -> None:
    """The counts' side of `SCORE_PY --sets`, with the three seeds' counts added up."""
    sets = score["load"]("term-sets.jsonl")
    cases = [(term_set["members"], seeds) for term_set in sets for seeds in term_set["queries"]]
    for size in (1, 3):
        scores = [
            score["average_precision"](m, seeds[:size], counts.listed_with(seeds[:size], 50)) for m, seeds in cases
        ]
        print(f"counts: term sets, MAP@50 from {size} seed(s) {mean(scores):.1f}")
    find = expand.tokenizer.lexicon.find
    known = [mean(any(find(alias) != NO_TERM for alias in aliases) for aliases in s["members"]) for s in sets]
    print(f"the model knows {mean(known):.0%} of a class's members, on average")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", help="the scoring script")
    parser.add_argument("--model")
    parser.add_argument("--data", type=Path, help="the model's dataset, for the counts and for validation recall")
    parser.add_argument("--bert", action="store_true")
    parser.add_argument("--no-ablation", action="store_true")
    arguments = parser.parse_args()
    score, expand = runpy.run_path(arguments.score), load_pipeline(arguments.model)
    examples = list(
        examples_from(read_split(arguments.data, "validation") if arguments.data else [], VALIDATION_QUERIES)
    )

    def report(name: str, ranker: Ranker) -> None:
        held_out = f", validation {recall_at_10(ranker, examples):.1f}" if examples else ""
        print(f"{name}: {figures(score, ranker)}{held_out}", flush=True)

    report("model", ModelRanker(expand))
    for name, switch in () if arguments.no_ablation else ablations(expand):
        with switch:
            report(name, ModelRanker(expand))
    if arguments.data:
        lists = (row.terms for row in read_split(arguments.data, "train"))
        report("counts", counts := CountRanker(lists, Summary.load(arguments.data).min_term_count))
        report_term_sets(score, expand, counts)
    if arguments.bert:
        print(f"BERT: {figures(score, BertRanker())}")
