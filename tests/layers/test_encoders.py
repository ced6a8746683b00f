import pytest
import torch
from toy import FIRMS, FRUIT, terms_of

from case_hf import CaseConfig, CaseModel, ContextExpansionPipeline
from case_hf.configuration import ATTENTION_CHOICES
from case_hf.loading import load_pipeline
from case_hf.training.loop import train

PAIRS = [(name, scorer) for name, scorers in ATTENTION_CHOICES.items() for scorer in scorers if name != "transformer"]
TEXTS = [
    "The cook sliced [apple] for the salad.",
    "Investors sold shares of [apple] on Monday.",
    "[zinc]",
    "[plum] salad",
]


def scores_of(results):
    return pytest.approx({result["term"]: result["score"] for result in results}, abs=1e-5)


@pytest.mark.parametrize(("name", "attention"), PAIRS)
def test_it_learns_and_survives_saving_and_padding(name, attention, data, options_for, tmp_path):
    train(data, tmp_path / "run", options_for(name, attention=attention, epochs=1, batch_size=12, learning_rate=0.03))
    expand = load_pipeline(str(tmp_path / "run"))
    fruit, firms, *_ = batched = expand(TEXTS)
    assert set(terms_of(expand("The cook sliced [pear] for the salad.", top_k=3))) <= set(FRUIT)
    if name != "none":
        assert fruit[0]["term"] in FRUIT
        assert firms[0]["term"] in FIRMS
        assert expand(TEXTS[0], explain=True)[0]["evidence"]
    for text, results in zip(TEXTS, batched, strict=True):
        assert {result["term"]: result["score"] for result in expand(text)} == scores_of(results)
    assert terms_of(expand("[apple]", like=["pear"], unlike=["Sony"]))[0] in FRUIT

    expand.save_pretrained(tmp_path / "again")
    again = ContextExpansionPipeline(CaseModel.from_pretrained(tmp_path / "again"), expand.tokenizer)
    assert again(TEXTS) == batched
    expand.save_pretrained(tmp_path / "small", quantize=True)
    assert load_pipeline(str(tmp_path / "small"))(TEXTS[0])[0]["score"] == pytest.approx(fruit[0]["score"], abs=0.02)


def query_vectors(name, ids, seed_mask, attention="none"):
    torch.manual_seed(0)
    model = CaseModel(CaseConfig(context_encoder=name, attention=attention, vocab_size=10, hidden_size=7))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return model(torch.tensor(ids), seed_mask=torch.tensor(seed_mask)).query_vectors


@pytest.mark.parametrize("name", ["nbow", "rnn", "gru", "lstm", "bilstm", "cnn", "cnn_pf", "context2vec"])
def test_what_each_encoder_notices(name):
    usual, reordered, seed_moved = query_vectors(
        name, [[2, 3, 9, 4, 5], [3, 2, 9, 5, 4], [2, 9, 3, 4, 5]], [[0, 0, 1, 0, 0], [0, 0, 1, 0, 0], [0, 1, 0, 0, 0]]
    )
    assert torch.allclose(usual, reordered, atol=1e-6) == (name == "nbow")
    assert torch.allclose(usual, seed_moved, atol=1e-6) == (name not in ("cnn_pf", "context2vec"))


@pytest.mark.parametrize(("name", "attention"), PAIRS)
def test_seeds_that_share_a_row_get_what_they_would_alone(name, attention):
    shared = query_vectors(name, [[2, 8, 9, 7, 3, 4]], [[0, 1, 2, 2, 0, 0]], attention)
    first = query_vectors(name, [[2, 8, 3, 4]], [[0, 1, 0, 0]], attention)
    second = query_vectors(name, [[2, 9, 7, 3, 4]], [[0, 1, 1, 0, 0]], attention)
    torch.testing.assert_close(shared, torch.cat([first, second]))


def test_context2vec_reads_each_side_towards_the_seed():
    model = CaseModel(CaseConfig(context_encoder="context2vec", vocab_size=10, hidden_size=6))
    encoder = model.encoder
    vector = model(torch.tensor([[2, 3, 9, 4, 5, 6]]), seed_mask=torch.tensor([[0, 0, 1, 0, 0, 0]])).query_vectors[0]
    left = encoder.forwards(encoder.context_words(torch.tensor([2, 3])))[0][-1]
    right = encoder.backwards(encoder.context_words(torch.tensor([6, 5, 4])))[0][-1]
    torch.testing.assert_close(vector[6:], torch.cat([left, right]))
