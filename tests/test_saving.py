import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file
from toy import terms_of
from transformers import AutoModel, AutoTokenizer, pipeline

from case_hf import CaseConfig
from case_hf.errors import InputError
from case_hf.loading import load_pipeline
from case_hf.queries import parse_query

TEXT = "The cook sliced a [pear] for the salad."
RESAVE = """
import json, sys
from transformers import pipeline
expand = pipeline("context-expansion", model=sys.argv[1], trust_remote_code=True, model_kwargs={"low_precision": False})
expand.save_pretrained(sys.argv[2])
print(json.dumps(expand(sys.argv[3])))
"""


def test_a_folder_loads_without_the_import_and_survives_a_resave(expand, trained, encoder, tmp_path):
    command = [sys.executable, "-c", RESAVE, trained(encoder), tmp_path / "again", TEXT]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "home")}
    answer = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    assert terms_of(answer) == terms_of(expand(TEXT))
    assert pipeline("context-expansion", model=str(tmp_path / "again"))(TEXT) == expand(TEXT)
    assert [file.name for file in (tmp_path / "again").glob("*.py")] == ["case_hf_shim.py"]
    for file in [*trained(encoder).glob("*.*"), *(tmp_path / "again").iterdir()]:
        assert str(tmp_path.parent).encode() not in file.read_bytes()


def test_eight_bits_are_smaller_and_nearly_the_same(expand, trained, encoder, tmp_path):
    expand.save_pretrained(tmp_path, quantize=True)
    assert (tmp_path / "model.safetensors").stat().st_size < (trained(encoder) / "model.safetensors").stat().st_size / 2
    for result, exact in zip(load_pipeline(str(tmp_path))(TEXT), expand(TEXT), strict=True):
        assert result["score"] == pytest.approx(exact["score"], abs=0.02)


def test_the_model_gives_a_loss_for_labels(trained, encoder):
    model, tokenizer = AutoModel.from_pretrained(trained(encoder)), AutoTokenizer.from_pretrained(trained(encoder))
    inputs = tokenizer.encode_queries([parse_query(TEXT)], model.config.context_window)
    right, wrong = (model(**inputs, labels=torch.tensor([[tokenizer.lexicon.find(t)]])).loss for t in ("plum", "zinc"))
    assert 0 < right < wrong
    right.backward()
    assert model.terms.vectors.weight.grad.any()


def test_low_precision_changes_little(trained):
    folder = str(trained("transformer"))
    low, full = (
        pipeline("context-expansion", model=folder, model_kwargs={"low_precision": x})(TEXT) for x in (True, False)
    )
    assert low != full
    assert [result["score"] for result in low] == pytest.approx([result["score"] for result in full], abs=0.02)


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["terms.biases.weight"]
    save_file({name: weight.clone() for name, weight in weights.items()}, folder / "model.safetensors")


def raise_the_format(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_weight, "lack terms.biases"),
        (raise_the_format, "format 99.*Upgrade"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"x"), "Cannot load"),
        (lambda folder: (folder / "terms.txt").unlink(), "no terms.txt"),
        (lambda folder: (folder / "terms.txt").write_text("one\n"), "its tokenizer lists 1"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_a_damaged_model_is_refused(trained, tmp_path, damage, message):
    damage(folder := shutil.copytree(trained("nbow"), tmp_path / "model"))
    with pytest.raises(InputError, match=message):
        load_pipeline(str(folder))


def test_the_config_names_the_valid_choices():
    with pytest.raises(ValueError, match="Choose from: none"):
        CaseConfig(context_encoder="none", attention="trans_dot")
