import pytest
import torch
from transformers import AutoConfig, AutoModel

from case_hf.layers.fused_bert import FusedBert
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


@pytest.mark.parametrize("mask", [None, IS_TOKEN])
def test_fused_bert_equals_the_stock_one(mask):
    backbone = tiny("bert")
    expected = backbone(IDS, attention_mask=mask, output_hidden_states=True).hidden_states
    torch.testing.assert_close(FusedBert(backbone)(IDS, mask), expected)


@pytest.mark.parametrize(
    ("kind", "settings"), [("bert", {}), ("bert", {"hidden_act": "relu"}), ("roberta", {}), ("mpnet", {})]
)
def test_each_kind_of_backbone_reads_alike_in_low_precision(kind, settings):
    narrow, wide = (
        Reader(tiny(kind, **settings), low_precision).contexts(IDS, IS_TOKEN, torch.tensor([2, 1]))
        for low_precision in (True, False)
    )
    torch.testing.assert_close(narrow, wide, atol=0.05, rtol=0)
