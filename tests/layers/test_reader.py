import pytest
import torch
from transformers import AutoConfig, AutoModel

from case_hf.layers.fused_bert import FusedBert
from case_hf.layers.low_precision import plain_linear
from case_hf.layers.reader import Reader

IDS = torch.tensor([[3, 7, 9, 11, 4], [3, 8, 4, 1, 1]])
IS_TOKEN = IDS != 1


def tiny(kind, **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    backbone = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=20, **sizes, **settings))
    for weight in backbone.requires_grad_(False).parameters():
        weight += 0.1 * torch.randn_like(weight)  # or the biases would be zero, and the norms all alike
    return backbone.eval()


@pytest.mark.parametrize("mask", [torch.ones_like(IS_TOKEN), IS_TOKEN])
@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_fused_bert_equals_the_stock_one(kind, mask):
    backbone = tiny(kind)
    expected = backbone(IDS, attention_mask=mask, output_hidden_states=True).hidden_states
    found = FusedBert(backbone, plain_linear)(IDS, mask)
    torch.testing.assert_close(torch.stack(found)[:, mask], torch.stack(expected)[:, mask])


def test_fused_bert_has_the_stock_gradients():
    backbone = tiny("bert").requires_grad_()
    weights = [*backbone.embeddings.parameters(), *backbone.encoder.parameters()]
    outputs = FusedBert(backbone, plain_linear)(IDS, IS_TOKEN)[-1], backbone(IDS, attention_mask=IS_TOKEN)[0]
    torch.testing.assert_close(*(torch.autograd.grad(states[IS_TOKEN].sin().sum(), weights) for states in outputs))


def test_one_pass_reads_each_numbered_seed_as_it_would_alone():
    reader, numbers = Reader(tiny("bert"), low_precision=False), torch.tensor([[0, 1, 2, 2, 0], [0, 1, 0, 0, 0]])
    alone = [reader.contexts(IDS[[i]], IS_TOKEN[[i]], numbers[[i]] == n) for i, n in ((0, 1), (0, 2), (1, 1))]
    torch.testing.assert_close(reader.contexts(IDS, IS_TOKEN, numbers), torch.cat(alone))


def test_equal_rows_with_other_seeds_are_read_apart():
    numbers = torch.tensor([[0, 1, 0, 0, 0], [0, 0, 0, 1, 0]])
    first, second = Reader(tiny("bert")).contexts(IDS[[0, 0]], IS_TOKEN[[0, 0]], numbers)
    assert (first - second).abs().max() > 0.1


@pytest.mark.parametrize(
    ("kind", "settings"), [("bert", {}), ("bert", {"hidden_act": "relu"}), ("roberta", {}), ("mpnet", {})]
)
@pytest.mark.parametrize("narrowly", [True, None], ids=["bfloat16", "8 bits"])
def test_each_kind_of_backbone_reads_alike_in_low_precision(kind, settings, narrowly, monkeypatch):
    if narrowly is None:
        monkeypatch.setattr("case_hf.layers.reader.has_fast_bfloat16", lambda: False)
        monkeypatch.setattr("case_hf.layers.reader.has_fast_int8", lambda: True)
    narrow, wide = (
        Reader(tiny(kind, **settings), low_precision).contexts(
            IDS, IS_TOKEN, torch.tensor([[0, 0, 1, 0, 0], [0, 1, 0, 0, 0]])
        )
        for low_precision in (narrowly, False)
    )
    torch.testing.assert_close(narrow, wide, atol=0.05, rtol=0)
