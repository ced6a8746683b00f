import io
import sys

import pytest
import spacy
from toy import METALS


@pytest.fixture
def grow(run, trained):
    model = trained("transformer")
    return lambda *arguments: run("grow", "zinc", "copper", "--model", model, *arguments)


def test_plain_text_goes_to_standard_output(grow):
    code, out, err = grow()
    assert (code, sorted(out.splitlines())) == (0, sorted(METALS))
    assert "Stopped at 8" in err


def test_spacy_loads_the_patterns(grow, tmp_path):
    grow("--output", tmp_path / "metals.jsonl", "--label", "METAL")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk(tmp_path / "metals.jsonl")
    assert [(entity.text, entity.label_) for entity in nlp("A cast iron pot.").ents] == [("cast iron", "METAL")]


def test_a_csv_cell_is_never_a_formula(grow, tmp_path):
    grow("=zinc+1", "--size", 3, "--output", tmp_path / "metals.csv")
    assert (tmp_path / "metals.csv").read_text().splitlines() == ["term", "zinc", "copper", "'=zinc+1"]


def test_answers_are_kept_when_the_input_ends(grow, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\nwhat\nn\n\n"))
    code, out, err = grow("--ask")
    assert (code, len(out.splitlines()), err.count("[Y]es")) == (0, 4, 5)


def test_a_users_file_is_not_replaced(grow, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    code, _, err = grow("--output", tmp_path / "mine.txt")
    assert code and "already exists" in err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
