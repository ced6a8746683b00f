import math
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from toy import FRUIT, METALS, sentences, terms_of, write_corpus

from case_hf.data.derive import derive
from case_hf.data.folder import Summary, read_sentences, read_split
from case_hf.errors import InputError
from case_hf.loading import load_pipeline
from case_hf.training import loop
from case_hf.training.arguments import TrainingOptions
from case_hf.training.cbow import train_cbow
from case_hf.training.loop import train
from case_hf.training.start import prepare_batches, start_run

# The third checkpoint is cut off with half of its weights written.
KILLED_IN_A_CHECKPOINT = """
import os, signal, sys
from accelerate import Accelerator
from case_hf.cli import main

real, calls = Accelerator.save_state, []

def save_state(self, folder):
    real(self, folder)
    calls.append(folder)
    if len(calls) == 3:
        os.truncate(f"{folder}/model.safetensors", 1000)
        os.kill(os.getpid(), signal.SIGKILL)

Accelerator.save_state = save_state
main(sys.argv[1:])
"""


def last_weights(folder):
    (checkpoint,) = (folder / "checkpoints").glob("step-*")
    return load_file(checkpoint / "model.safetensors")


def break_at(monkeypatch, last_step, result):
    real = loop.train_step
    monkeypatch.setattr(loop, "train_step", lambda *parts: result() if parts[4] == last_step else real(*parts))


def test_an_interrupted_run_resumes_to_the_same_weights(data, trained, encoder, options_for, tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    unbroken, options = trained(encoder), options_for(encoder, checkpoint_steps=25)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        break_at(patch, 90, interrupt)
        train(data, tmp_path, options)
    train(data, tmp_path, options, resume=True)
    train(data, tmp_path, options, resume=True)  # a finished run stays as it is
    torch.testing.assert_close(last_weights(tmp_path), last_weights(unbroken), rtol=0, atol=0)
    assert (tmp_path / "model.safetensors").read_bytes() == (unbroken / "model.safetensors").read_bytes()


def test_a_run_killed_while_it_writes_a_checkpoint_resumes(data, trained, options_for, tmp_path):
    flags = ["--data", data, "--output", tmp_path, *"--hidden-size 16 --epochs 4 --checkpoint-steps 25".split()]
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_CHECKPOINT, "train", *flags], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert (tmp_path / "checkpoints" / "partial" / "model.safetensors").stat().st_size == 1000
    train(data, tmp_path, options_for("nbow"), resume=True)
    torch.testing.assert_close(last_weights(tmp_path), last_weights(trained("nbow")), rtol=0, atol=0)


def test_a_tracker_gets_the_figures(data, options_for, tmp_path):
    with pytest.raises(InputError, match=r"tracker abacus is not installed.*tensorboard"):
        train(data, tmp_path, options_for("nbow"), trackers=["abacus"])
    progress = train(data, tmp_path, options_for("nbow", epochs=1), trackers=["tensorboard"])
    events = EventAccumulator(str(tmp_path / "logs" / "case-hf")).Reload()
    assert events.Scalars("validation_recall_at_10")[0].value == pytest.approx(progress.epochs[0]["recall@10"])
    assert events.Scalars("loss")[0].value > events.Scalars("loss")[-1].value


def test_the_card_comes_from_the_run(corpus, options_for, tmp_path):
    derive([corpus], tmp_path / "lists", license="cc-by-4.0")
    progress = train(tmp_path / "lists", tmp_path / "model", options_for("nbow", epochs=1, negatives=17))
    card = ModelCard.load(tmp_path / "model" / "README.md")
    assert card.data.license == "cc-by-4.0"
    assert card.data.eval_results[0].metric_value == round(progress.epochs[0]["recall@10"], 2)
    assert all(part in card.text for part in ("`corpus.jsonl`", "| negatives | 17 |", "Limits and bias"))


def test_cbow_starts_both_word_tables_at_a_mean_length_of_one(data, options_for):
    vectors = train_cbow(read_sentences(data, "train"), 16, random_seed=0)
    model, tokenizer, *_ = start_run(data, Summary.load(data), options_for("nbow", cbow=True))
    for word, table in (("zinc", model.encoder.seed_words), ("furnace", model.encoder.context_words)):
        start = table.weight[tokenizer.convert_tokens_to_ids(word)]
        assert torch.allclose(start * vectors.inputs.norm(dim=1).mean(), vectors.inputs[vectors.row_of[word]])


def test_hypernyms_can_be_kept_from_training(data, options_for):
    for without_hypernyms in (False, True):
        start = start_run(data, Summary.load(data), options_for("nbow", without_hypernyms=without_hypernyms))
        assert bool({"fruits", "companies", "metals"} & start.tokenizer.get_vocab().keys()) != without_hypernyms


def test_another_random_seed_gives_another_model(data, trained, options_for, tmp_path):
    train(data, tmp_path, options_for("nbow", random_seed=1))
    assert (tmp_path / "model.safetensors").read_bytes() != (trained("nbow") / "model.safetensors").read_bytes()


def test_a_nan_loss_stops_the_run_and_keeps_the_checkpoint(data, options_for, tmp_path, monkeypatch):
    break_at(monkeypatch, 12, lambda: math.nan)
    with pytest.raises(InputError, match="became nan at step 13"):
        train(data, tmp_path, options_for("nbow", checkpoint_steps=10))
    assert all(weight.isfinite().all() for weight in last_weights(tmp_path).values())


def test_the_best_epoch_is_kept(data, options_for, tmp_path, monkeypatch):
    recalls = iter([5.0, 5.0, 1.0])
    monkeypatch.setattr(loop, "validate", lambda *_: next(recalls))
    train(data, tmp_path / "one", options_for("nbow", epochs=1))
    assert train(data, tmp_path / "two", options_for("nbow", epochs=2)).best_epoch == 1
    assert len({(tmp_path / run / "model.safetensors").read_bytes() for run in ("one", "two")}) == 1


def test_every_list_comes_once_an_epoch(data, options_for, tmp_path):
    options = options_for("nbow")
    batches = prepare_batches(start_run(data, Summary.load(data), options), options, tmp_path)
    chosen = np.concatenate([batches.chosen(step) for step in range(batches.steps_per_epoch)])
    assert sorted(chosen) == list(range(Summary.load(data).lists["train"]))


def test_a_run_is_not_overwritten_or_resumed_with_other_settings(data, trained, options_for):
    with pytest.raises(InputError, match="Pass --resume"):
        train(data, trained("nbow"), options_for("nbow"))
    with pytest.raises(InputError, match="started with --negatives 1000, not 5"):
        train(data, trained("nbow"), options_for("nbow", negatives=5), resume=True)


def test_a_tiny_corpus_is_refused_and_leaves_nothing(tmp_path):
    derive([write_corpus(tmp_path / "c.jsonl", sentences(5))], tmp_path / "lists")
    with pytest.raises(InputError, match=r"too small to train on.*more text"):
        train(tmp_path / "lists", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_saved_transformer_needs_no_backbone(data, backbone, options_for, tmp_path):
    copy = shutil.copytree(backbone, tmp_path / "backbone")
    train(data, tmp_path / "model", replace(options_for("transformer"), backbone=str(copy)))
    shutil.rmtree(copy)
    assert set(terms_of(load_pipeline(str(tmp_path / "model"))("[plum]", top_k=3))) <= set(FRUIT)


def test_a_cue_can_be_cut_out(data):
    plain = {row.without_cue()[::2][:2] for row in read_split(data, "train") if row.cue}
    assert plain == {("Orchards ripen with ", "."), ("Regulators fined ", "."), ("Miners dig for ", ".")}


def test_fine_tuning_adds_terms_and_keeps_the_old_ones(data, encoder, options_for, tmp_path):
    derive([write_corpus(tmp_path / "c.jsonl", sentences(kinds=("fruit", "firms")))], tmp_path / "old lists")
    derive([write_corpus(tmp_path / "c.jsonl", sentences(kinds=("metals",)))], tmp_path / "new lists")
    train(tmp_path / "old lists", tmp_path / "old", options_for(encoder))
    train(tmp_path / "new lists", tmp_path / "new", TrainingOptions(start_from=str(tmp_path / "old"), epochs=3))
    old, new = load_pipeline(str(tmp_path / "old")), load_pipeline(str(tmp_path / "new"))
    assert new.tokenizer.terms[:16] == old.tokenizer.terms
    assert set(terms_of(new("The foundry melted [zinc] in a furnace.", top_k=5))) <= set(METALS)
    assert set(terms_of(new("[plum]", top_k=3))) <= set(FRUIT)
    assert str(tmp_path) not in (tmp_path / "new" / "README.md").read_text()
    with pytest.raises(InputError, match="--hidden-size 16, which cannot change"):
        train(data, tmp_path / "other", TrainingOptions(start_from=str(tmp_path / "old"), hidden_size=8))


def test_links_join_terms_that_were_listed_together(trained):
    expand = load_pipeline(str(trained("transformer")))
    seeds, terms, bonuses = expand.model.links.all()
    spellings = expand.tokenizer.terms
    assert {spellings[term] for term in terms[seeds == spellings.index("zinc")]} == set(METALS) - {"zinc"}
    linked = expand("[zinc]", candidates=["plum"])[0]["score"]
    expand.model.links.starts.zero_()
    assert bonuses.min() > 0
    assert linked < expand("[zinc]", candidates=["plum"])[0]["score"]
