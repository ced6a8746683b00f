import json

import pytest
from toy import terms_of

from case_hf.errors import InputError
from case_hf.queries import Query
from case_hf.thesaurus import Thesaurus
from case_hf.thesaurus.building import ThesaurusBuilder


@pytest.fixture(scope="module")
def thesaurus(treebank):
    return ThesaurusBuilder(treebank).build()


@pytest.mark.parametrize("weighting", ["ppmi", "tfidf"])
@pytest.mark.parametrize("contexts", ["prox", "dep1", "dep12", "dep123", "sent+prox+dep1"])
def test_synonyms_come_first(treebank, contexts, weighting):
    built = ThesaurusBuilder(treebank).build(contexts, weighting)
    assert set(terms_of(built.query("law", top_k=2))) == {"statute", "legislation"}


def test_any_case_or_number(thesaurus):
    assert thesaurus.query(" MICE ") == thesaurus.query("mouse")
    assert "Maria" in thesaurus.words
    with pytest.raises(InputError, match=r"lacks 'statuet'\. Close spellings: statute"):
        thesaurus.query("statuet")


def test_shared_contexts_add_up_to_the_score(thesaurus):
    (synonym,) = thesaurus.query("car", top_k=1, explain=True)
    shared = thesaurus.shared_contexts("car", "automobiles")
    assert sum(entry["weight"] for entry in shared) == pytest.approx(synonym["score"])
    assert {"(dobj drive *)", "(amod * rusty)"} <= {entry["context"] for entry in synonym["contexts"]}


def test_the_threshold_drops_words_and_contexts(treebank):
    built = ThesaurusBuilder(treebank).build("dep1", min_count=45)
    assert "car" in built.words
    assert 0 < len(built.entries.contexts) < len(ThesaurusBuilder(treebank).build("dep1").entries.contexts)
    with pytest.raises(InputError, match=r"too small.*--min-count"):
        ThesaurusBuilder(treebank).build(min_count=10_000)


def test_it_stands_beside_the_models(thesaurus, run, data, trained, tmp_path):
    assert thesaurus.rank([Query("", "red cars", ""), Query("", "zinc", "")], 1) == [["automobile"], []]
    thesaurus.save_pretrained(tmp_path)
    output = run("evaluate", "--data", data, "--model", trained("nbow"), "--thesaurus", tmp_path, "--json")[1]
    assert json.loads(output)["thesaurus"]["recall@10"] == 0 < json.loads(output)["model"]["recall@10"]


def test_the_commands(thesaurus, run, conllu, tmp_path):
    assert run("thesaurus", "build", conllu, "--output", tmp_path)[0] == 0
    assert json.loads(run("thesaurus", "query", tmp_path, "Laws", "--json")[1]) == thesaurus.query("law")
    assert "(amod * strict)" in run("thesaurus", "query", tmp_path, "law", "--explain")[1]
    assert "already exists" in run("thesaurus", "build", conllu, "--output", tmp_path)[2]
    assert not any(str(conllu.parent).encode() in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("vectors.safetensors", lambda content: content[:-1] + b"\x7f", r"vectors\.safetensors is missing or damaged"),
        ("thesaurus.json", lambda content: content[:50], r"thesaurus\.json is missing or damaged"),
        ("thesaurus.json", lambda content: content.replace(b'"car",', b""), "words or contexts have changed"),
        ("thesaurus.json", lambda content: content.replace(b'version": 1', b'version": 2'), "newer case-hf"),
    ],
)
def test_damage_is_placed(thesaurus, tmp_path, name, damage, message):
    thesaurus.save_pretrained(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        Thesaurus.from_pretrained(tmp_path)
