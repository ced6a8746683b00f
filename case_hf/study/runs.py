"""Train each of the study's rankers, and score it once on the test split."""

import hashlib
import json
import logging
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from case_hf.data.derive import derive
from case_hf.data.folder import ListRow, Summary, read_sentences, read_split
from case_hf.data.lemmas import lemmatized_term, lemmatized_words
from case_hf.errors import InputError
from case_hf.evaluation.bert_prompt import BertRanker
from case_hf.evaluation.evaluator import Example, examples_from, recall_at_10, score_ranker
from case_hf.evaluation.rankers import CountRanker, FrequencyRanker, NetworkRanker, Ranker
from case_hf.loading import load_pipeline
from case_hf.outputs import claim_folder
from case_hf.queries import Query
from case_hf.study.plan import NETWORKS, TABLES, Preset, repeats_of
from case_hf.study.report import CASE_STUDY, write_report
from case_hf.study.results import Result, Results, run_name
from case_hf.study.substitution import Embedder, SubstitutionRanker, train_pic
from case_hf.training.cbow import WordVectors, train_cbow
from case_hf.training.checkpoints import RunFolder
from case_hf.training.labels import Labels
from case_hf.training.loop import train
from case_hf.training.start import rows_and_labels

_LAMBDAS = [step / 10 for step in range(11)]

logger = logging.getLogger(__name__)


class Study:
    def __init__(self, data: Path, output: Path, preset: Preset) -> None:
        self.data, self.output, self.preset = data, output, preset
        self.summary, self.results = Summary.load(data), Results(output / "results")

    @cached_property
    def _training(self) -> tuple[list[ListRow], Labels]:
        return rows_and_labels(self.data, self.summary)

    @cached_property
    def _validation(self) -> list[Example]:
        return list(examples_from(read_split(self.data, "validation"), self.preset.training.validation_queries))

    @cached_property
    def _vectors(self) -> WordVectors:
        """One set for all runs, so that they differ only in what the tables compare."""
        options = self.preset.training
        return train_cbow(read_sentences(self.data, "train"), options.model_config().hidden_size, options.random_seed)

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self._vectors, self._training[1].terms)

    def _network(self, row: str, repeat: int, folder: Path) -> tuple[Ranker, dict[str, Any]]:
        options, resume = NETWORKS[row].options(self.preset, repeat), RunFolder.holds_run(folder)
        if not resume:
            shutil.rmtree(folder, ignore_errors=True)
        progress = train(self.data, folder, options, resume, word_vectors=self._vectors)
        notes = {"epoch": progress.best_epoch, "validation": [epoch["recall@10"] for epoch in progress.epochs]}
        return NetworkRanker(load_pipeline(str(folder.absolute()))), notes

    def _baseline(self, row: str) -> tuple[Ranker, dict[str, Any]]:
        rows, labels = self._training
        match row:
            case "Frequency":
                return FrequencyRanker(labels.terms), {}
            case "Counts":
                return CountRanker((row.terms for row in rows), self.summary.min_term_count), {}
            case "LS":
                return SubstitutionRanker(self._embedder), {}
            case "LSCO":
                recalls = [recall_at_10(SubstitutionRanker(self._embedder, x), self._validation) for x in _LAMBDAS]
                best = _LAMBDAS[recalls.index(max(recalls))]
                return SubstitutionRanker(self._embedder, best), {"λ2": best, "lambdas": _LAMBDAS, "recalls": recalls}
            case "PIC":
                return train_pic(self._embedder, rows, labels, self._validation, self.preset.training), {}
            case _:
                return BertRanker(self.preset.bert, labels.terms), {}

    def _bert_sample(self) -> Iterator[Example]:
        """Whole sentences, so that the other rankers' results can be cut down to the same queries."""
        sizes = Counter(example.sentence for example in examples_from(read_split(self.data, "test")))
        order = sorted(sizes)  # by hash, which is as good as at random
        totals = accumulate(sizes[sentence] for sentence in order)
        chosen = set(order[: 1 + sum(total < self.preset.bert_queries for total in totals)])
        return examples_from(row for row in read_split(self.data, "test") if row.sentence in chosen)

    def _case_study(self, without_hypernym: bool) -> Query:
        row = CASE_STUDY.without_cue() if without_hypernym else CASE_STUDY
        if self.summary.selection.get("lemmatize"):
            return Query(lemmatized_words(row.left), lemmatized_term(row.terms[0]), lemmatized_words(row.right))
        return Query(row.left, row.terms[0], row.right)

    def run(self, row: str, repeat: int) -> None:
        logger.info("Running %s.", run_name(row, repeat))
        folder = self.output / "models" / run_name(row, repeat)
        ranker, notes = self._network(row, repeat, folder) if row in NETWORKS else self._baseline(row)
        is_cut = row in NETWORKS and NETWORKS[row].without_hypernyms
        examples = self._bert_sample() if row == "BERT" else examples_from(read_split(self.data, "test", is_cut))
        notes["case study"] = ranker.rank([self._case_study(is_cut)], 10)[0]
        self.results.save(row, repeat, Result(score_ranker(ranker, examples, f"Scoring {row}"), notes))
        shutil.rmtree(folder / "checkpoints", ignore_errors=True)


def _fingerprint(data: Path) -> str:
    digest = hashlib.blake2b(json.dumps(asdict(Summary.load(data))).encode(), digest_size=8)
    for file in sorted((data / "data").glob("*.parquet")):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "blake2b").digest())
    return f"of fingerprint {digest.hexdigest()}"


def run_study(
    output: Path, preset: Preset, data: Path | None = None, sources: Collection[str] = (), tables: Collection[int] = ()
) -> str:
    """Run what `tables` lack (by default, all), on a dataset or on text. Returns the report, which is saved too."""
    if (data is None) == (not sources):
        raise InputError("Give either text to derive from, or a derived dataset with --data.")
    if data is not None:
        origin = _fingerprint(data)
    else:
        origin = f"derived from {', '.join(sorted(Path(source).name for source in sources))}"
        data = output / "lists"
    with claim_folder(output, "study.json", {"data": origin, **asdict(preset.training), "bert": preset.bert}):
        if not data.exists():
            derive(list(sources), data, selection=preset.selection)
        study = Study(data, output, preset)
        wanted = [row for number in tables or TABLES for row in TABLES[number].rows]
        wanted += ["BERT"] if preset.bert_queries and "PIC" in wanted else []
        for row in dict.fromkeys(wanted):
            for repeat in repeats_of(row, preset):
                if not study.results.has(row, repeat):
                    study.run(row, repeat)
    return write_report(output, study.results, preset, data)
