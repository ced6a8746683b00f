import pytest
from datasets import load_dataset
from toy import sentences, write_corpus

from case_hf.data import mining
from case_hf.data.derive import derive
from case_hf.data.folder import Summary, read_split
from case_hf.data.selection import Selection
from case_hf.data.splits import SPLITS
from case_hf.errors import InputError


@pytest.fixture(scope="module")
def dataset(data, tmp_path_factory):
    return load_dataset(str(data), cache_dir=str(tmp_path_factory.mktemp("cache")))


def test_load_dataset_opens_the_folder(dataset, data):
    assert {split: len(rows) for split, rows in dataset.items()} == Summary.load(data).lists
    for row in dataset["train"]:
        assert [row["text"][start:end] for start, end in row["term_spans"]] == row["terms"]
        assert (row["hypernym"] is None) == (row["cue_span"] is None) == (row["pattern"] == "list")
    assert set(dataset["train"]["hypernym"]) == {None, "sweet fruits", "companies", "metals"}


def test_the_card_names_sources_but_holds_no_path_or_sentence(data):
    card = (data / "README.md").read_text()
    assert "`corpus.jsonl`" in card
    assert str(data.parent) not in card + (data / "case_dataset.json").read_text()
    assert "foundry" not in card


def test_a_document_stays_in_one_split(tmp_path):
    lines = (f'{{"text": "{text}", "doc": "d{i % 40}"}}\n' for i, text in enumerate(sentences()))
    (tmp_path / "docs.jsonl").write_text("".join(lines))
    derive([tmp_path / "docs.jsonl"], tmp_path / "out")
    splits = load_dataset(str(tmp_path / "out"), cache_dir=str(tmp_path / "cache"))
    docs = [set(splits[split]["doc"]) for split in SPLITS]
    assert all(docs)
    assert sum(map(len, docs)) == 40


def test_one_long_file_fills_every_split(tmp_path):
    (tmp_path / "book.txt").write_text("\n".join(sentences()))
    assert all(derive([tmp_path / "book.txt"], tmp_path / "out").lists.values())


def test_near_copies_are_dropped(tmp_path):
    texts = ["Old mines there gave tin, zinc and copper.", "New mines there gave zinc, tin and copper."]
    summary = derive([write_corpus(tmp_path / "c.jsonl", texts)], tmp_path / "out")
    assert (summary.lists["train"], summary.dropped["near-copies"]) == (1, 1)


def test_workers_do_not_change_the_result(corpus, data, tmp_path, monkeypatch):
    monkeypatch.setattr(mining, "_CHARS_PER_TASK", 5000)
    derive([corpus], tmp_path / "out", workers=2)
    assert list(read_split(tmp_path / "out", "train")) == list(read_split(data, "train"))


def test_pairs_need_listed_terms_and_are_never_held_out(tmp_path):
    pairs = [f"On day{i} we had pear and {fruit}." for i in range(100) for fruit in ("plum", "quince")]
    derive(
        [write_corpus(tmp_path / "c.jsonl", [*sentences(), *pairs])],
        tmp_path / "out",
        selection=Selection(with_pairs=True),
    )
    found = {s: {tuple(row.terms) for row in read_split(tmp_path / "out", s) if len(row.terms) == 2} for s in SPLITS}
    assert found == {"train": {("pear", "plum")}, "validation": set(), "test": set()}


def test_a_failure_leaves_nothing_behind(tmp_path):
    source = write_corpus(tmp_path / "c.jsonl", ["No list here."])
    with pytest.raises(InputError, match="Found no list"):
        derive([source], tmp_path / "out")
    assert list(tmp_path.iterdir()) == [source]


def test_a_users_folder_is_never_replaced(corpus, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        derive([corpus], tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
