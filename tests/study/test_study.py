import math

import pytest
import torch

from case_hf.queries import Query
from case_hf.study.plan import NETWORKS, TABLES
from case_hf.study.results import Results
from case_hf.study.runs import Study
from case_hf.study.substitution import Embedder, SubstitutionRanker
from case_hf.training.cbow import WordVectors


def test_ls_and_lsco_by_hand():
    inputs = torch.tensor([[3.0, 4.0], [1.0, 0.0], [0.0, 2.0], [1.0, 1.0]])
    outputs = torch.tensor([[9.0, 9.0], [0.0, 5.0], [9.0, 9.0], [9.0, 9.0]])
    embedder = Embedder(WordVectors({"seed": 0, "term": 1, "near": 2, "far": 3}, inputs, outputs), ["term"])
    query = [Query("near ", "seed", " far unknown")]
    ls = 0.5 * 0.6 + 0.5 * (1 + math.sqrt(0.5)) / 2
    assert SubstitutionRanker(embedder).scores(query).item() == pytest.approx(ls)
    assert SubstitutionRanker(embedder, 0.1).scores(query).item() == pytest.approx(0.1 * ls + 0.9 * 0.8)


def test_the_quick_study_writes_every_table_and_goes_on(run, corpus, backbone, tmp_path, monkeypatch):
    command = ["study", corpus, "--preset", "quick", "--output", tmp_path, "--bert", backbone, "--bert-queries", 20]
    command += ["--batch-size", 8, "--learning-rate", 0.03]  # enough steps to learn from so few lists
    code, report, _ = run(*command, "--table", 6)
    assert (code, "## Table 6" in report, "## Table 3" in report) == (0, True, False)

    real, started = Study.run, []
    monkeypatch.setattr(Study, "run", lambda self, row, repeat: (started.append(row), real(self, row, repeat)))
    code, report, _ = run(*command)
    assert code == 0
    assert set(NETWORKS) - set(started) == set(TABLES[6].rows) - {"Counts"}
    assert report == (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert all(part in report for part in (*(f"## Table {n}" for n in TABLES), "| BERT |", "`--epochs` is 1, not 10"))
    assert (tmp_path / "figure-3.png").read_bytes().startswith(b"\x89PNG")

    results = Results(tmp_path / "results")
    recall = {row: results.load(row).outcomes.values("recall", 5).mean() for row in ("Frequency", "PIC", "NBOW")}
    assert recall["Frequency"] < min(recall["PIC"], recall["NBOW"])
    assert f"| Counts | {results.load('Counts').outcomes.means()['recall@10']:.2f} ±" in report
    assert 20 <= len(results.load("BERT").outcomes.hits) < 25
    assert "was started with epochs 1, not 2" in run(*command, "--epochs", 2)[2]


def test_a_study_needs_one_kind_of_input(run, corpus, data, tmp_path):
    for inputs in ([], [corpus, "--data", data]):
        assert "Give either" in run("study", *inputs, "--output", tmp_path / "out")[2]
    assert "does not exist" in run("study", tmp_path / "typo.txt", "--output", tmp_path / "out")[2]
    assert not list(tmp_path.iterdir())
