from math import exp, tanh

import pytest
import torch

from case_hf.layers.attention import SCORERS, attend

SEED, WORDS = [1.0, 2.0], [[1.0, 0.0], [0.5, -1.0]]
W = [[1.0, 2.0], [0.0, -1.0]]  # so W c is (1, 0) for the first word, and (-1.5, 1) for the second
W_SEED = [[0.5, 0.0], [1.0, -1.0]]  # so it maps the seed to (0.5, -1)
OUTPUT = [[2.0, 3.0]]


@pytest.mark.parametrize(
    ("name", "weights", "expected"),
    [
        ("none", {}, [0, 0]),
        ("attn", {"transform": W, "output": OUTPUT}, [2 * tanh(1), 2 * tanh(-1.5) + 3 * tanh(1)]),
        ("dot", {}, [1, 0.5 - 2]),
        (
            "concat",
            {"from_seed": W_SEED, "from_word": W, "output": OUTPUT},
            [2 * tanh(1.5) + 3 * tanh(-1), 2 * tanh(-1)],
        ),
        ("trans_dot", {"transform": W}, [tanh(1), tanh(-1.5) + 2 * tanh(1)]),
    ],
)
def test_each_scorer_by_hand(name, weights, expected):
    scorer = SCORERS[name](2)
    assert {key for key, _ in scorer.named_children()} == set(weights)
    for layer, values in weights.items():
        getattr(scorer, layer).weight.data = torch.tensor(values)
    scores = scorer(seeds=torch.tensor([[SEED]]), keys=scorer.keys(torch.tensor([WORDS])))
    assert scores[0, 0].tolist() == pytest.approx(expected, abs=1e-6)


def test_weights_are_a_softmax_over_the_real_words():
    states, scores = torch.tensor([[*WORDS, [9.0, 9.0]]] * 2), torch.tensor([[[1.0, 0.0, 5.0]]] * 2)
    vectors = attend(scores, states, torch.tensor([[True, True, False], [False] * 3]))
    first = exp(1) / (exp(1) + 1)
    assert vectors.flatten().tolist() == pytest.approx([first + 0.5 * (1 - first), first - 1, 0, 0])
