import re
import warnings

from hypothesis import given, settings
from hypothesis import strategies as st

from case_hf.errors import InputError

QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)
PIECES = ["a ", "An ", "A ", "pears", "Apple", " of ", "of", ". ", "[", "]", "[MASK]", "-", "\n\n", "\u0301", "İ", "'s"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=4), max_size=8).map("".join)


def answer(expand, query, **options):
    try:
        with warnings.catch_warnings(action="ignore"):
            return expand(query, top_k=3, **options)
    except InputError:
        return None


def without_articles(text):
    return re.sub(r"(?<![^\W_])(a)n\b", r"\1", text, flags=re.IGNORECASE)


@QUICK
@given(left=TEXTS, seed=TEXTS, right=TEXTS)
def test_any_span_is_answered_and_the_rest_of_the_text_is_kept(expand, left, seed, right):
    text = left + seed + right
    results = answer(expand, {"text": text, "start": len(left), "end": len(left + seed)}, explain=True)
    is_valid = bool(seed.strip()) and not re.search("[\ud800-\udfff]", text)
    assert (results is not None) == is_valid
    for result in results or ():
        assert 0 <= result["score"] <= 1
        assert result["sequence"].endswith(right)
        assert without_articles(result["sequence"]).startswith(without_articles(left + "x")[:-1])


@QUICK
@given(text=TEXTS, phrase=TEXTS, start=st.integers(-2, 20), end=st.integers(-2, 20))
def test_any_input_is_answered_or_refused(expand, text, phrase, start, end):
    calls = [(text, {}), (text, {"seed": phrase}), ({"text": text, "start": start, "end": end}, {})]
    for query, options in [*calls, ("a [pears]", {"candidates": [phrase]}), ("[pear]", {"like": [phrase]})]:
        results = answer(expand, query, **options)
        assert results is None or 1 <= len(results) <= 3
