from collections import Counter

import pytest

from case_hf.data.edges import choose_reading
from case_hf.data.lists import find_lists
from case_hf.terms import term_key


def terms_in(sentence, with_pairs=False):
    found = find_lists(sentence, Counter(), with_pairs)
    return [[sentence[start:end] for (start, end), *_ in one.readings] for one in found]


@pytest.mark.parametrize(
    ("sentence", "pattern", "hypernym", "cue"),
    [
        ("They mine metals such as tin, zinc and copper.", "such as", "metals", "metals such as"),
        ("They mine such metals as tin, zinc and copper.", "such X as", "metals", "such metals as"),
        ("They mine tin, zinc, copper and other metals.", "and other", "metals", "and other metals"),
        ("They found no tin, zinc, copper or other metal.", "or other", "metal", "or other metal"),
        ("They mine metals, including tin, zinc and copper.", "including", "metals", "metals, including"),
        ("They mine soft metals like tin, zinc and copper.", "like", "soft metals", "soft metals like"),
        ("They mine metals, especially tin, zinc and copper.", "especially", "metals", "metals, especially"),
        ("They mine metals (e.g. tin, zinc and copper).", "e.g.", "metals", "metals (e.g."),
    ],
)
def test_records_the_pattern_and_hypernym(sentence, pattern, hypernym, cue):
    (found,) = find_lists(sentence, Counter())
    assert terms_in(sentence) == [["tin", "zinc", "copper"]]
    assert (found.pattern, sentence[slice(*found.hypernym)], sentence[slice(*found.cue_span)]) == (
        pattern,
        hypernym,
        cue,
    )


def test_a_plain_list_has_no_hypernym():
    (found,) = find_lists("The ore holds tin, zinc, and copper.", Counter())
    assert (found.pattern, found.hypernym, found.cue_span) == ("list", None, None)


@pytest.mark.parametrize(
    ("sentence", "terms"),
    [
        (
            "It has benefits such as soil fertility improvement, higher yields and lower costs.",
            ["soil fertility improvement", "higher yields", "lower costs"],
        ),
        ("The town has bars, dams, pans and soaps.", ["bars", "dams", "pans", "soaps"]),
        ("She writes in C, C++ and C#.", ["C", "C++", "C#"]),
        ("We saw the United States, New Zealand and Peru.", ["United States", "New Zealand", "Peru"]),
        ("It flies to Cuba, Trinidad and Tobago, and Peru.", ["Cuba", "Trinidad and Tobago", "Peru"]),
        ("The shed is full of rakes, spades, hoes, etc.", ["rakes", "spades", "hoes"]),
        ("It was used by Bach, Handel, Vivaldi and others.", ["Bach", "Handel", "Vivaldi"]),
        ("The signs are fever, cough and loss of smell.", ["fever", "cough", "loss of smell"]),
        ("In Europe, wheat, barley and oats are grown.", ["wheat", "barley", "oats"]),
        ("It has three cities, Rome, Milan and Naples.", ["Rome", "Milan", "Naples"]),
        ("It is rich in iron (a metal), calcium and zinc.", ["iron", "calcium", "zinc"]),
    ],
)
def test_terms_are_whole(sentence, terms):
    assert terms_in(sentence) == [terms]


@pytest.mark.parametrize(
    "sentence",
    [
        "She lived in Kalispell, Montana, and Boise, Idaho.",
        "He was born in Dayton, Ohio, United States.",
        "They want to plan, design and test the bridge.",
        "The food was spicy, delicious and plentiful.",
        "He met Ada Byron, a mathematician, and Charles Babbage.",
        "She bought bread and butter.",
    ],
)
def test_look_alikes_are_no_lists(sentence):
    assert terms_in(sentence) == []


def test_drops_are_counted_by_cause():
    dropped = Counter()
    find_lists("Workers must cut, drill, paint and test.", dropped)
    assert dropped == {"verbs": 1}


def test_pairs_are_found_only_outside_longer_lists():
    sentence = "We put vinegar and pepper on beans, rice and fish."
    assert terms_in(sentence, with_pairs=True) == [["vinegar", "pepper"], ["beans", "rice", "fish"]]


def test_terms_listed_elsewhere_settle_an_edge():
    readings = ["oil", "olive oil"]
    assert choose_reading(readings, {term_key("oil"): 20}) == 0
    assert choose_reading(readings, {term_key("oil"): 20, term_key("olive oil"): 5}) == 1
