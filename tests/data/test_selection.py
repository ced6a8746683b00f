import json
from collections import Counter

import pytest
from toy import sentences, write_corpus

from case_hf.data.folder import Summary, read_sentences, read_split
from case_hf.data.lemmas import lemmatized
from case_hf.data.patterns import PATTERNS
from case_hf.data.splits import SPLITS


def test_the_paper_keeps_ten_of_58_patterns():
    assert len({pattern.id for pattern in PATTERNS}) == 58
    precise = {pattern.id for pattern in PATTERNS if pattern.precision >= 0.5}
    assert precise == set("p1 p4 p5 p6 p7 p8c p10 p20a p20c p22a".split())


def test_lemmatizing_moves_the_spans():
    text = "İ was feeding Mice, running shoes and the United States to other geese."
    spans = [(text.index(term), text.index(term) + len(term)) for term in ("running shoes", "United States")]
    result, moved = lemmatized(text, spans, [])
    assert result.endswith(" be feeding mouse, running shoe and the united states to other goose.")
    assert [result[slice(*moved(span))] for span in spans] == ["running shoe", "united states"]


def test_the_papers_steps_on_text(run, tmp_path):
    odd = ["Smiths like metals such as zinc, osmium, copper and nickel.", "We saw birds such as owls, wrens and larks."]
    texts = [*sentences(), *odd, "They buy fruits, including pears, plums and melons."]
    (tmp_path / "c.jsonl").write_text("".join(json.dumps({"text": text, "doc": "one"}) + "\n" for text in texts))
    assert run("derive", tmp_path / "c.jsonl", "--paper", "--output", tmp_path / "out")[0] == 0
    summary, rows = Summary.load(tmp_path / "out"), [row for s in SPLITS for row in read_split(tmp_path / "out", s)]
    assert set(summary.patterns) == {"such as", "and other"}
    assert summary.dropped["lists with fewer than three frequent terms"] == 1
    assert [row.terms for row in rows if row.left.startswith("smith ")] == [["zinc", "copper", "nickel"]]
    assert min(Counter(term for row in rows for term in row.terms).values()) >= 10
    assert 0.12 < summary.lists["test"] / len(rows) < 0.28
    assert not set(read_sentences(tmp_path / "out", "train")) & set(read_sentences(tmp_path / "out", "test"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--min-precision 0.9", "Lower --min-precision"),
        ("--frequent-only --min-term-count 500", "Lower --min-term-count"),
        ("--test-share 1", "--test-share must be"),
        ("--paper --pairs", "--pairs cannot go with"),
        ("--download", "for --format webisa"),
    ],
)
def test_a_selection_that_cannot_work_is_explained(run, tmp_path, flags, message):
    corpus = write_corpus(tmp_path / "c.jsonl", sentences(30))
    code, _, messages = run("derive", corpus, "--output", tmp_path / "out", *flags.split())
    assert (code, message in messages) == (1, True)
    assert list(tmp_path.iterdir()) == [corpus]
