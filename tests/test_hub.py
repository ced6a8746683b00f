import json
import os
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest
from fake_hub import FakeHub
from huggingface_hub import constants
from toy import terms_of

from case_hf.cli.push import push
from case_hf.errors import InputError
from case_hf.loading import load_pipeline
from case_hf.thesaurus import Thesaurus
from case_hf.thesaurus.building import ThesaurusBuilder

FROM_THE_HUB = """
import json, sys
from transformers import pipeline
expand = pipeline("context-expansion", model="me/model", trust_remote_code=True)
expand.save_pretrained(sys.argv[1] + "-saved")
expand.push_to_hub("me/again")
print(json.dumps(pipeline("context-expansion", model="me/again")("[pear]")))
from case_hf.data.derive import derive
derive(["hf://datasets/me/corpus"], sys.argv[1])
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = {"HF_ENDPOINT": server.url, "HF_TOKEN": "test", "HF_HOME": str(tmp_path / "home")}
        for name, value in (settings | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0"}).items():
            monkeypatch.setenv(name, value)
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no token"))
        yield server
        server.shutdown()


@pytest.fixture
def expand(trained):
    return load_pipeline(str(trained("nbow")))


def test_a_new_process_loads_a_pushed_model_and_streams_a_dataset(hub, trained, expand, corpus, data, tmp_path):
    push(trained("nbow"), "me/model")
    assert set(hub.files["me/model"]) == {file.name for file in trained("nbow").glob("*.*")}
    hub.files["me/corpus"], hub.private["me/corpus"] = {"train.jsonl": corpus.read_bytes()}, False
    command = [sys.executable, "-c", FROM_THE_HUB, tmp_path / "lists"]
    answer = json.loads(subprocess.run(command, env=os.environ, stdout=subprocess.PIPE, check=True).stdout)
    assert terms_of(answer) == terms_of(expand("[pear]"))
    assert load_pipeline(str(tmp_path / "lists-saved"))("[pear]") == expand("[pear]")
    streamed, local = (json.loads((folder / "case_dataset.json").read_text()) for folder in (tmp_path / "lists", data))
    assert streamed == local | {"sources": ["hf://datasets/me/corpus"]}


def test_every_push_is_private_and_lists_its_files(hub, expand, data, tmp_path, capsys):
    parts = {"pipeline": expand, "model": expand.model, "tokenizer": expand.tokenizer, "config": expand.model.config}
    for name, part in parts.items():
        part.push_to_hub(f"me/{name}")
        part.save_pretrained(tmp_path / name, push_to_hub=True, repo_id=f"me/saved_{name}")
        saved = {file.name for file in (tmp_path / name).iterdir()}
        assert set(hub.files[f"me/{name}"]) == set(hub.files[f"me/saved_{name}"]) == saved
    push(data, "me/lists")
    assert list(hub.private.values()) == [True] * 9
    listed = capsys.readouterr().err
    assert all(name in listed for name in ("terms.txt", "model.safetensors", "data/train-00000.parquet"))


def test_a_public_repository_takes_files_only_when_asked(hub, expand):
    expand.tokenizer.push_to_hub("me/open", private=False)
    assert hub.private == {"me/open": False}
    with pytest.raises(InputError, match="exists and is public"):
        expand.push_to_hub("me/open")
    assert "config.json" not in hub.files["me/open"]
    expand.push_to_hub("me/open", private=False)
    assert "config.json" in hub.files["me/open"]


def test_a_thesaurus_makes_the_round_trip(hub, treebank, tmp_path):
    thesaurus = ThesaurusBuilder(treebank).build()
    thesaurus.push_to_hub("me/words")
    thesaurus.save_pretrained(tmp_path / "saved")
    push(tmp_path / "saved", "me/again")
    assert hub.private == {"me/words": True, "me/again": True}
    assert hub.files["me/words"] == hub.files["me/again"]
    loaded = Thesaurus.from_pretrained("me/words", cache_dir=tmp_path / "cache")
    assert loaded.query("law") == thesaurus.query("law")


def test_an_unreachable_hub_is_explained(hub, data):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match=r"(?s)Cannot upload to me/lists.*connection"):
        push(data, "me/lists")


def test_a_missing_token_is_explained(hub, data, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match="hf auth login"):
        push(data, "me/lists")
    assert not hub.files


def test_the_example_uses_its_upload(hub, trained, expand):
    command = [sys.executable, Path(__file__).parents[1] / "examples" / "share_a_model.py", trained("nbow"), "me/m"]
    terms = subprocess.run([*command, "[pear]"], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert terms.splitlines() == terms_of(expand("[pear]"))
