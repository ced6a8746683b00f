import datasets
import pandas as pd
import pytest
from toy import FIRMS, FRUIT, METALS, terms_of
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from case_hf.scoring import UnknownSeedWarning

TEXTS = ["The cook sliced a [pear] for the salad.", "[zinc]", "Investors sold shares of [Sony] on Monday."]


def assert_same(results, expected):
    assert [terms_of(one[:3]) for one in results] == [terms_of(one[:3]) for one in expected]
    for one, other in zip(results, expected, strict=True):
        assert [r["score"] for r in one] == pytest.approx([r["score"] for r in other], abs=1e-5)


def test_one_seed_gets_the_sense_of_its_sentence(expand):
    assert set(terms_of(expand("The cook sliced [apple] for the salad.", top_k=5))) <= set(FRUIT)
    assert set(terms_of(expand("Investors sold shares of [apple] on Monday.", top_k=5))) <= set(FIRMS)


def test_results_are_sorted_probabilities_with_no_variant_of_the_seed(expand):
    results = expand("The foundry melted [Cast-Irons] in a furnace.", top_k=1000)
    scores = [result["score"] for result in results]
    assert scores == sorted(scores, reverse=True)
    assert 0.5 < sum(scores) < 1
    assert sorted(map(str.lower, terms_of(results))) == sorted(
        {*map(str.lower, FRUIT + FIRMS + METALS)} - {"cast iron"}
    )


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        tuple,
        iter,
        lambda texts: (text for text in texts),
        lambda texts: datasets.Dataset.from_dict({"text": texts}),
        lambda texts: datasets.Dataset.from_dict({"text": texts})["text"],
        lambda texts: datasets.Dataset.from_dict({"text": texts}).to_iterable_dataset(),
        lambda texts: KeyDataset(datasets.Dataset.from_dict({"text": texts}), "text"),
        lambda texts: pd.DataFrame({"text": texts, "start": None}),
    ],
)
def test_a_batch_gives_what_single_calls_give(expand, wrap):
    assert_same(list(expand(wrap(TEXTS), batch_size=2)), [expand(text) for text in TEXTS])


def test_a_batch_is_one_call_of_the_model(expand):
    calls = []
    with expand.model.register_forward_hook(lambda *_: calls.append(1)):
        expand(TEXTS * 4, batch_size=6)
    assert len(calls) == 2


def test_a_list_gives_a_list_of_lists(expand):
    assert expand([]) == []
    assert expand(TEXTS[:1]) == [expand(TEXTS[0])]


def test_a_bad_item_is_named_after_those_before_it_are_answered(expand):
    stream = expand(iter([TEXTS[0], "no seed here"]))
    assert next(stream) == expand(TEXTS[0])
    with pytest.raises(ValueError, match="Item 1: No seed is marked"):
        next(stream)


def test_a_long_text_is_cut_around_the_seed(expand):
    near = "Miners dig for ore and the foundry is hot. " * 3 + TEXTS[0]
    assert_same([expand("Investors sold shares. " * 2000 + near)], [expand(near)])


@pytest.mark.parametrize(
    "options",
    [{"top_k": 0}, {"top_k": 2.5}, {"batch_size": 0}, {"candidates": []}, {"candidates": [" "]}, {"like": [3]}],
)
def test_a_bad_option_is_named(expand, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        expand(TEXTS[0], **options)


def test_a_misspelt_option_is_refused(expand):
    with pytest.raises(TypeError, match="topk"):
        expand(TEXTS[0], topk=3)


def test_options_can_be_set_when_the_pipeline_is_made(trained):
    assert len(pipeline("context-expansion", model=str(trained("nbow")), top_k=2)(TEXTS[0])) == 2


def test_candidates_are_all_returned_with_their_usual_scores(expand):
    results = expand(TEXTS[0], candidates=["zinc", "Plums", "pear"])
    assert sorted(terms_of(results)) == ["Plums", "pear", "zinc"]
    assert results[-1]["term"] == "zinc"
    usual = {result["term"]: result["score"] for result in expand(TEXTS[0])}
    assert results[terms_of(results).index("Plums")]["score"] == pytest.approx(usual["plum"])
    assert len(expand(TEXTS[0], candidates=["zinc", "plum"], top_k=1)) == 1


def test_a_word_level_model_says_what_it_does_not_know(trained):
    expand = pipeline("context-expansion", model=str(trained("nbow")))
    with pytest.raises(ValueError, match="lacks 'quince'"):
        expand(TEXTS[0], candidates=["plum", "quince"])
    with pytest.raises(ValueError, match="no word of 'quince'"):
        expand(TEXTS[0], like=["quince"])
    with pytest.warns(UnknownSeedWarning):
        expand("[quince]")


def test_examples_and_counter_examples_choose_the_sense(expand):
    for like, unlike, members in (("pear", "Sony", FRUIT), ("Sony", "pear", FIRMS)):
        for steering in ({"like": [like]}, {"unlike": [unlike]}):
            assert set(terms_of(expand("[apple]", top_k=4, **steering))) <= set(members) - set(steering.get("like", ()))


def test_evidence_is_shares_of_the_sentences_words(expand):
    evidence = expand("Investors sold shares of [apple] on Monday.", explain=True)[0]["evidence"]
    weights = [item["weight"] for item in evidence]
    assert {item["word"] for item in evidence} <= {"Investors", "sold", "shares", "of", "on", "Monday"}
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)
    assert expand("[apple]", explain=True)[0]["evidence"] == []
