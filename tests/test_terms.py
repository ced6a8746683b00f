import pytest

from case_hf.terms import term_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Amino-Acids", "amino acid"),
        ("wolves", "wolf"),
        ("birds of prey", "bird of prey"),
        ("e-mail", "email"),
        ("Dvořák", "Dvorak"),
        ("U.S.", "US"),
        ("Alzheimer’s", "Alzheimer's"),
    ],
)
def test_variants_share_a_key(a, b):
    assert term_key(a) == term_key(b)


@pytest.mark.parametrize(("a", "b"), [("C", "C++"), ("C", "C#"), ("physics", "physic"), ("bass", "bas")])
def test_different_terms_do_not(a, b):
    assert term_key(a) != term_key(b)
