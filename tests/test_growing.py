import pytest
from toy import FIRMS, FRUIT, METALS

from case_hf.errors import InputError
from case_hf.growing import TermList


def test_a_list_stops_at_the_edge_of_its_class(expand):
    terms = TermList(expand, ["zinc", "copper", "Zinc"]).grow(size=20)
    assert terms[:2] == ["zinc", "copper"]
    assert sorted(terms) == sorted(METALS)


def test_the_size_counts_the_seeds(expand):
    assert len(TermList(expand, ["zinc"]).grow(size=4)) == 4


@pytest.mark.parametrize(
    ("text", "members"), [("The cook sliced apple for the salad.", FRUIT), ("Investors sold shares of [it].", FIRMS)]
)
def test_a_sentence_gives_the_sense(expand, text, members):
    assert set(TermList(expand, ["apple"], text).grow(size=5)[1:]) < set(members)


def test_a_sentence_needs_a_seed(expand):
    with pytest.raises(InputError, match="none of the seeds"):
        TermList(expand, ["zinc"], "Nothing to see.")


def test_terms_come_from_the_candidates_only(expand):
    assert sorted(TermList(expand, ["zinc", "copper"], candidates=["Nickel", "plum"]).grow(9)) == [
        "Nickel",
        "copper",
        "zinc",
    ]


@pytest.mark.parametrize("members", [FRUIT, FIRMS])
def test_answers_steer_what_is_proposed(expand, members):
    asked = []
    terms = TermList(expand, ["apple"]).grow(7, lambda term: asked.append(term) or term in members)
    assert set(terms[1:]) < set(members)
    assert len(asked) <= 8
