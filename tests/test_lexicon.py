import pytest

from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.queries import parse_query

LEXICON = Lexicon(["wolf", "oil", "apple", "Apple", "Wolves", "olive oil", "ibuprofen", "loss", "station"])


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("[Apple]", ["Apple", "apple", None]),
        ("I ate [apples].", ["apple", "Apple", None]),
        ("We beat the [Wolves] today.", ["Wolves", "wolf", None]),
        ("[Wolves] hunt deer.", ["wolf", "Wolves", None]),
        ("[cheap olive oils]", [None, None, "olive oil"]),
        ("[sudden loss of smell]", [None, None, "loss"]),
        ("[ibuprofin]", ["ibuprofen", None, None]),
        ("[ibuporfen]", ["ibuprofen", None, None]),
        ("[citation]", [None, None, None]),
    ],
)
def test_the_terms_that_a_seed_may_mean(text, terms):
    assert [None if i == NO_TERM else LEXICON.terms[i] for i in LEXICON.terms_meant_by(parse_query(text))] == terms
