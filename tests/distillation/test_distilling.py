import random
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from toy import FIRMS, FRUIT, METALS, terms_of, write_corpus
from transformers import AutoModel, AutoTokenizer

from case_hf.data.derive import derive
from case_hf.distillation import lessons, loop
from case_hf.distillation.loop import distill
from case_hf.distillation.sentences import Sentence
from case_hf.distillation.teacher import Teacher
from case_hf.errors import InputError
from case_hf.loading import load_pipeline
from case_hf.training.arguments import TrainingOptions
from case_hf.training.loop import train

CPU = torch.device("cpu")


def test_the_teacher_answers_for_each_seed_and_knows_only_whole_words(teacher):
    asked = Teacher(teacher, ["cast iron", "mango", "quince", "pear"], CPU)
    prompts = asked.prompts([Sentence("The cook sliced [MASK] pear.", [(4, 8), (23, 27)], {})], random.Random(0))
    assert asked.term_ids.tolist() == [1, 3]
    assert asked.probabilities(prompts).argmax(1).tolist() == [0, 0]


def test_terms_that_the_teacher_lacks_keep_their_probability():
    logits = torch.tensor([[0.5, 0.25, 0.25]]).log()
    first, liked, other = lessons.with_teacher(logits, torch.tensor([1, 2]), torch.tensor([[0.9, 0.1]]))[0].exp()
    assert first == pytest.approx(0.5)
    assert liked + other == pytest.approx(0.5)
    assert liked > 4 * other


def test_the_student_takes_the_teachers_taste_and_keeps_its_own_knowledge(trained, distilled):
    before, after = load_pipeline(str(trained("transformer"))), load_pipeline(str(distilled))
    text = "The cook sliced [plum] for the salad."
    old, new = (expand(text, candidates=["mango"])[0]["score"] for expand in (before, after))
    assert new > 1.5 * old
    assert terms_of(after(text))[0] == "mango"
    assert set(terms_of(after("Investors sold shares of [Apple] on Monday.", top_k=3))) <= set(FIRMS)
    assert set(terms_of(after("[zinc]", top_k=3))) <= set(METALS)
    weights = [expand.model.encoder.reader.backbone.encoder.layer[0].output.dense.weight for expand in (before, after)]
    assert not torch.allclose(*weights)


def test_a_spelling_still_gives_the_terms_vector(distilled):
    expand = load_pipeline(str(distilled))
    spelled = expand("[plum]", candidates=["mango x", "zinc x", "Intel x"])
    assert terms_of(spelled)[0] == "mango x"


def test_the_card_credits_the_teacher_without_its_path(distilled, teacher):
    card = (distilled / "README.md").read_text(encoding="utf-8")
    assert "It learned from `mango-bert`" in card
    assert teacher not in card


def test_a_run_resumes_to_the_same_weights_and_asks_nothing_again(data, distillation, distilled, tmp_path, monkeypatch):
    real, steps, options = loop._step, iter(range(7)), replace(distillation, checkpoint_steps=5)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(loop, "_step", lambda *parts: (next(steps), real(*parts))[1])
        distill(data, tmp_path, options)
    monkeypatch.setattr(lessons, "Teacher", None)
    distill(data, tmp_path, options, resume=True)
    torch.testing.assert_close(*(load_file(folder / "model.safetensors") for folder in (tmp_path, distilled)))
    with pytest.raises(InputError, match="started with --epochs 1"):
        distill(data, tmp_path, replace(options, epochs=2), resume=True)


def test_a_distilled_model_can_be_adapted(distilled, tmp_path):
    draw, herbs = random.Random(0), "basil thyme parsley sage dill mint chervil oregano tarragon lovage fennel".split()
    texts = ["Gardeners grow herbs such as {}, {} and {}.".format(*draw.sample(herbs, 3)) for _ in range(300)]
    derive([write_corpus(tmp_path / "herbs.jsonl", texts)], tmp_path / "lists")
    train(tmp_path / "lists", tmp_path / "model", TrainingOptions(start_from=str(distilled), epochs=3))
    expand = load_pipeline(str(tmp_path / "model"))
    assert set(terms_of(expand("Gardeners grow [basil].", top_k=3))) <= set(herbs)
    assert set(terms_of(expand("[plum]", top_k=3))) <= set(FRUIT)


def test_more_text_gives_more_lessons(run, data, trained, teacher, tmp_path):
    (tmp_path / "more.txt").write_bytes(b"\xef\xbb\xbfThe cook sliced a pear.\r\n\r\nThe foundry melted zinc.")
    command = ["distill", "--data", data, "--from", trained("transformer"), "--teacher", teacher, "--epochs", 1]
    code, out, err = run(*command, "--sentences", 10, "--text", tmp_path / "more.txt", "--output", tmp_path / "model")
    assert (code, out) == (0, "")
    assert "in 12 sentences" in err
    assert "Left out 1 lines" in err


def test_a_mistake_is_named_and_leaves_nothing(data, trained, distillation, backbone, tmp_path):
    for part in (AutoModel, AutoTokenizer):
        part.from_pretrained(backbone).save_pretrained(tmp_path / "headless")
    mistakes = {
        "has no transformer": {"start_from": str(trained("nbow"))},
        "Cannot load the teacher": {"teachers": (str(tmp_path / "nowhere"),)},
        "no weights for filling a mask": {"teachers": (str(tmp_path / "headless"),)},
        "--sentences must be above 0": {"sentences": 0},
    }
    for message, change in mistakes.items():
        with pytest.raises(InputError, match=message):
            distill(data, tmp_path / "model", replace(distillation, **change))
    assert not (tmp_path / "model").exists()
