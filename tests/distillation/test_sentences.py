import random

import pytest

from case_hf.data.folder import ListRow
from case_hf.distillation.sentences import choose_rows, find_seeds, mixed
from case_hf.lexicon import Lexicon

LEXICON = Lexicon(["cook", "onion", "olive oil", "pan", "pear", "plum"])


class Usual(random.Random):
    def random(self):
        return 0.5


def seeds_of(source):
    return [sentence.query(seed).seed for sentence in find_seeds([source], LEXICON, Usual()) for seed in sentence.seeds]


@pytest.mark.parametrize(
    ("text", "seeds"),
    [
        ("The cook fried the onions in cheap olive oil.", ["cook", "onions", "olive oil"]),
        ("We will cook in New York (near the harbour).", ["New York", "harbour"]),
        ("It is very hot.", []),
    ],
)
def test_seeds_are_the_nouns(text, seeds):
    assert seeds_of(text) == seeds


def test_a_list_is_cut_down_to_one_seed_that_keeps_the_rest():
    (sentence,) = find_seeds([ListRow("The cook sliced ", ["ripe pears", "plums"], ".")], LEXICON, Usual())
    assert sentence == ("The cook sliced ripe pears.", [(4, 8), (16, 26)], {(16, 26): ["plums"]})


def test_asking_for_more_sentences_keeps_the_first_ones():
    rows = [ListRow(f"In {year} we ate ", ["pear", "plum"], " too" * (year % 50)) for year in range(1900, 2000)]
    chosen = choose_rows(rows, LEXICON, 1000, random_seed=0)
    assert len(chosen) == 2 * 28
    assert choose_rows(rows, LEXICON, 10, random_seed=0) == chosen[:10]


def test_lines_are_tidied_and_used_once():
    assert mixed([], ["A  cafe\u0301.\r\n", "\n", "A café.", "word " * 40], random_seed=0) == ["A café."]
