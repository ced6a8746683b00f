import gzip

import pytest
import spacy
from spacy.training import Example
from toy import trees

from case_hf.errors import InputError
from case_hf.thesaurus import parsing
from case_hf.thesaurus.conllu import read_conllu
from case_hf.thesaurus.parsing import ParseOptions, read_treebank
from case_hf.thesaurus.trees import Token


def line(number, form, head, lemma=None, tag="NOUN"):
    return f"{number}\t{form}\t{lemma or form}\t{tag}\t_\t_\t{head}\tdep\t_\t_\n"


def test_comments_ranges_and_empty_nodes_are_no_tokens(tmp_path):
    text = "# sent_id = 1\n" + line("1-2", "cats'", "_") + line(1, "Mice", 0, "_") + line(2, "#", 1, tag="SYM")
    text += line("2.1", "ghost", "_") + "\n\n# alone\n" + line(1, "New York", 0)
    expected = [
        [Token("Mice", "mouse", "NOUN", 0, "dep"), Token("#", "#", "SYM", 1, "dep")],
        [Token("New York", "New York", "NOUN", 0, "dep")],
    ]
    (tmp_path / "a.conllu").write_text(text)
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(text.rstrip().replace("\n", "\r\n").encode("utf-8-sig")))
    assert list(read_conllu(tmp_path / "a.conllu")) == list(read_conllu(tmp_path / "b.conllu.gz")) == expected
    assert len(read_treebank([tmp_path]).lemma) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (line(1, "a", 0) + line(2, "b", 3) + line(3, "c", 2), "line 3: the heads form a cycle"),
        (line(1, "a", 1), "line 2: the heads form a cycle"),
        (line(1, "a", 0) + line(2, "b", 9), "line 3: the head 9 is out of range"),
        (line(1, "a", "_"), "line 2: the head is '_'"),
        (line(1, "a", -1), "line 2: the head is '-1'"),
        (line(1, "a", 0) * 2, "line 3: the token's ID is '1', not 2"),
        (line(1, "a", 0).replace("\t", " "), "line 2: 1 columns"),
        ("", "Found no sentence in bad.conllu"),
        (line(1, "go", 0, tag="VERB"), "Found no noun in bad.conllu"),
    ],
)
def test_a_fault_is_placed(tmp_path, text, message):
    (tmp_path / "bad.conllu").write_text(f"# text\n{text}")
    with pytest.raises(InputError, match=message):
        read_treebank([tmp_path / "bad.conllu"])


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    """A real spaCy pipeline that has learned the toy grammar, so that the tests download nothing."""
    spacy.util.fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("morphologizer")
    nlp.add_pipe("parser")
    for tree in trees(60):
        forms, _, tags, heads, labels = map(list, zip(*tree, strict=True))
        gold = {"pos": tags, "heads": [head - 1 if head else i for i, head in enumerate(heads)], "deps": labels}
        examples.append(Example.from_dict(nlp.make_doc(" ".join(forms)), gold))
    nlp.initialize(lambda: examples)
    for _ in range(15):
        nlp.update(examples)
    nlp.to_disk(folder := tmp_path_factory.mktemp("parser"))
    return str(folder)


def test_text_is_parsed_once_and_saved(parser, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "_CHARS_PER_TASK", 500)
    (tmp_path / "a.txt").write_text("".join(" ".join(token.form for token in tree) + "\n" for tree in trees(40)))
    bank = read_treebank([tmp_path / "a.txt"], ParseOptions(parser, workers=2), tmp_path / "a.conllu.gz")
    assert list(read_conllu(tmp_path / "a.conllu.gz")) == list(trees(40))
    assert bank.is_noun.sum() == 80

    (tmp_path / "empty.txt").write_text("\n")
    with pytest.raises(InputError, match=r"no sentence in empty\.txt"):
        read_treebank([tmp_path / "empty.txt"], ParseOptions(parser), tmp_path / "b.conllu")
    assert not (tmp_path / "b.conllu").exists()


def test_a_missing_parser_names_its_command(corpus):
    with pytest.raises(InputError, match="python -m spacy download en_core_web_none"):
        read_treebank([corpus], ParseOptions("en_core_web_none"))
