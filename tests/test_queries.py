import pytest

from case_hf.queries import MAX_TEXT_CHARS, Query, parse_query

TWICE = "The bear growled. She could not bear it."


@pytest.mark.parametrize(
    ("item", "options", "parts"),
    [
        ("She ate a [ripe pear].", {}, ("She ate a ", "ripe pear", ".")),
        ("saxophone", {}, ("", "saxophone", "")),
        ("The category has a cat.", {"seed": "CAT"}, ("The category has a ", "cat", ".")),
        ("See [1] on C++ and C.", {"seed": "C"}, ("See [1] on C++ and ", "C", ".")),
        ("A cafe\u0301 opened.", {"seed": "café"}, ("A ", "cafe\u0301", " opened.")),
        (TWICE, {"seed": "bear", "occurrence": 1}, ("The bear growled. She could not ", "bear", " it.")),
        ({"text": "🎻 [a] violin", "start": 6, "end": 12}, {"seed": "a"}, ("🎻 [a] ", "violin", "")),
        ({"text": "a [pear]", "seed": None, "start": None}, {}, ("a ", "pear", "")),
    ],
)
def test_finds_the_seed(item, options, parts):
    assert parse_query(item, **options) == Query(*parts)


@pytest.mark.parametrize(
    ("item", "options", "cause"),
    [
        ("  ", {}, "text is empty"),
        ("No seed here.", {}, "No seed is marked"),
        ("A [pear] or a [plum]", {}, "2 pairs of brackets"),
        ("A [pear", {}, "no partner"),
        ("A [ ] here", {}, "seed is empty"),
        ("A pear.", {"seed": "plum"}, "'plum' is not in the text"),
        ({"text": "pear", "start": 2, "end": 9}, {}, "Bad offsets"),
        ({"text": "pear", "start": 2}, {}, "Bad offsets"),
        (None, {}, "Expected a string"),
    ],
)
def test_an_error_names_the_cause_and_shows_how_to_mark_a_seed(item, options, cause):
    with pytest.raises(ValueError, match=f"{cause}.*Put the seed in brackets"):
        parse_query(item, **options)


@pytest.mark.parametrize("occurrence", [None, 2, -1])
def test_a_repeated_seed_needs_a_valid_occurrence(occurrence):
    with pytest.raises(ValueError, match=r"occurs 2 times.*occurrence="):
        parse_query(TWICE, "bear", occurrence)


def test_text_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="is over"):
        parse_query("[a]" + " " * MAX_TEXT_CHARS)
