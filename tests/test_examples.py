import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def output_of(capsys, monkeypatch, bundled):
    monkeypatch.setattr("transformers.pipeline", lambda task: bundled)  # loaded once for all the tests

    def run(name):
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def test_query_suggestion(output_of):
    assert "piano lessons for beginners" in map(str.strip, output_of("query_suggestion.py"))


def test_writing_help(output_of):
    lines = output_of("writing_help.py")
    assert "A hawk was circling above the field." in lines
    assert lines[-1].endswith("She planted brake hoses along the path.")


def test_word_senses(output_of):
    lines = output_of("word_senses.py")
    assert [line.startswith("Like") for line in lines] == [True, False, False, True, False, False]
    assert "song" in lines[2]


def test_domain_terms(output_of):
    terms = output_of("domain_terms.py")
    assert 8 <= len(terms) <= 10  # it stops early rather than take a doubtful term
    assert set(terms) <= {
        *"basil parsley dill tarragon thyme rosemary oregano chives mint sage marjoram".split(),
        "lemon balm",
    }
