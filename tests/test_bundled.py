"""What users of the bundled model rely on."""

import copy
import pickle
from pathlib import Path

import pytest
from toy import terms_of

from case_hf.loading import BUNDLED_MODEL

NUTRIENTS = """vitamin mineral antioxidant protein carbohydrate fiber calcium iron potassium magnesium zinc phosphorus
    enzyme fat sugar lipid nitrogen starch glucose""".split()
FRUIT = "pear peach plum orange cherry banana grape apricot strawberry tomato lemon pineapple mango melon"
FIRMS = "Microsoft Google IBM Amazon Intel Samsung Facebook Sony Dell HP Nokia Cisco Oracle"


def test_it_fits_its_size_limit():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.glob("*.*")) <= 48_000_000


def test_barley_gets_nutrients(bundled):
    terms = terms_of(bundled("Young barley grass is high in [amino acid]."))
    assert sum(term in NUTRIENTS or term.startswith("vitamin") for term in terms) >= 5


@pytest.mark.parametrize(
    ("text", "options", "members"),
    [
        ("She sliced an [apple] into the salad.", {}, FRUIT),
        ("Shares of [Apple] fell after the earnings call.", {}, FIRMS),
        ("My 朋友 plays the [violin] 🎻", {}, "piano cello viola guitar flute"),
        ("Take [ibuprofin] for the headache.", {}, "aspirin naproxen acetaminophen paracetamol diclofenac"),
        ("The category has a cat.", {"seed": "cat"}, "dog rabbit horse bird pig rat"),
        ("[apple]", {"unlike": ["Google"]}, FRUIT),
        ("[Java]", {"unlike": ["Python"]}, "Sumatra Bali Borneo Sulawesi"),
        ("[apple]", {"like": ["Nintendo"]}, FIRMS),
    ],
)
def test_answers_are_of_the_seeds_kind(bundled, text, options, members):
    assert len(set(terms_of(bundled(text, **options))) & set(members.split())) >= 3


def test_names_are_whole(bundled):
    assert {"Los Angeles", "New York", "San Francisco"} & set(terms_of(bundled("We flew to [Chicago].")))


def test_symbols_are_part_of_a_term(bundled):
    assert {"C", "Java"} <= set(terms_of(bundled("The engine is written in [C++].")))
    assert "C++" in terms_of(bundled("The compiler is written in [C]."))
    assert len({result["score"] for result in bundled("[Java]", candidates=["C", "C#", "C++"])}) == 3


def test_letter_case_matters_little(bundled):
    upper, lower = (set(terms_of(results)) for results in bundled(["[Real Estate]", "[real estate]"]))
    assert len(upper & lower) > 5


def test_the_seed_is_not_its_own_answer(bundled):
    assert not {"cat", "cats"} & {term.lower() for term in terms_of(bundled("[cat]", top_k=500))}


def test_the_rest_of_the_text_is_kept(bundled):
    for result in bundled("Many U.S. adults don't take [aspirin] — why?"):
        assert result["sequence"].startswith("Many U.S. adults don't take ")
        assert result["sequence"].endswith(" — why?")


def test_sequences_agree_with_the_seed(bundled):
    assert "She sliced a pear." in [result["sequence"] for result in bundled("She sliced an [apple].")]
    assert "Foxes hunt deer." in [result["sequence"] for result in bundled("[Wolves] hunt deer.")]


def test_a_long_text_gives_the_answer_of_the_seeds_surroundings(bundled):
    near = "After a long day of walking up and down the lanes of the old town in the rain, we sat and ordered [coffee]."
    assert terms_of(bundled("Markets fell again. " * 1700 + near)) == terms_of(bundled(near))


def test_any_phrase_is_scored_whole(bundled):
    text, phrases = (
        "The leaves are rich in [carotene].",
        ["carburettor", "chlorophyll", "leaf xanthophyll", "brake hose"],
    )
    assert "leaf xanthophyll" not in bundled.tokenizer.terms
    results = bundled(text, candidates=phrases)
    assert set(terms_of(results[:2])) == {"chlorophyll", "leaf xanthophyll"}
    alone = bundled(text, candidates=["leaf xanthophyll"])[0]["score"]
    assert results[terms_of(results).index("leaf xanthophyll")]["score"] == pytest.approx(alone, rel=0.1)


def test_the_evidence_is_the_telling_word(bundled):
    assert bundled("We saw volcanoes on [Java].", explain=True)[0]["evidence"][0]["word"] == "volcanoes"


def test_its_card_is_the_projects():
    card = Path(__file__).parents[1] / "model_cards" / "bundled.md"
    assert (BUNDLED_MODEL / "README.md").read_bytes() == card.read_bytes()


def test_a_pipeline_that_has_answered_can_be_copied(bundled):
    results = bundled("[saxophone]")
    assert copy.deepcopy(bundled)("[saxophone]") == pickle.loads(pickle.dumps(bundled))("[saxophone]") == results
