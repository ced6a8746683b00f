import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from toy import METALS, terms_of


def test_from_raw_text_to_expansions(run, corpus, tmp_path):
    code, out, err = run("derive", corpus, "--output", tmp_path / "lists")
    assert (code, out) == (0, "")
    assert "near-copies" in err
    code, out, err = run("train", "--data", tmp_path / "lists", "--output", tmp_path / "model", "--epochs", 2)
    assert (code, out) == (0, "")
    assert err.count("validation Recall@10") == 2
    report = json.loads(run("evaluate", "--data", tmp_path / "lists", "--model", tmp_path / "model", "--json")[1])
    assert len(report["model"]) == len(report["counts"]) == 16
    assert report["model"]["recall@10"] > 90
    out = run(
        "expand", "Miners dig for zinc.", "--seed", "zinc", "--model", tmp_path / "model", "--top-k", 3, "--json"
    )[1]
    assert set(terms_of(json.loads(out))) < set(METALS)


def test_a_bad_line_gets_an_error_in_its_place(run, trained, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[zinc]\r\nno seed here\r\n[pear]")))
    code, out, _ = run("expand", "--model", trained("nbow"), "--json")
    first, second, third = map(json.loads, out.splitlines())
    assert code == 1
    assert len(first) == len(third) == 10
    assert "line 2: No seed is marked" in second["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("expand [a] --model nowhere", "nowhere is not a folder"),
        ("expand --input nowhere.txt --model MODEL", "Cannot read nowhere.txt"),
        ("expand [a] --top-k 0", "--top-k"),
        ("derive nowhere.txt --output out", "does not exist"),
        ("train --data nowhere --output out", "case-hf derive"),
        ("train --data . --output out --encoder cnn9", "Choose from"),
        ("evaluate --data .", "not a derived dataset"),
    ],
)
def test_a_mistake_gives_one_message(run, trained, tmp_path, monkeypatch, arguments, message):
    model = trained("nbow")
    monkeypatch.chdir(tmp_path)
    code, out, err = run(*(model if word == "MODEL" else word for word in arguments.split()))
    assert code
    assert message in err
    assert not out
    assert not list(tmp_path.iterdir())


def test_the_dataset_script_runs(corpus, data, tmp_path):
    script = Path(__file__).parents[2] / "data_scripts" / "text_lists.py"
    subprocess.run([sys.executable, script, corpus, "--output", tmp_path / "lists"], check=True)
    assert (tmp_path / "lists" / "README.md").read_text() == (data / "README.md").read_text()
