"""A distillation run: ask the teachers, then train the student."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import nn
from torch.optim import Optimizer
from tqdm.auto import tqdm

from case_hf.data.files import read_lines
from case_hf.data.folder import Summary, read_split
from case_hf.distillation.batches import StudentBatches
from case_hf.distillation.lessons import prepare_lessons
from case_hf.distillation.options import DistillationOptions
from case_hf.distillation.sentences import MAX_WORDS, choose_rows, mixed
from case_hf.distillation.student import Student, reading_in_place, refit_speller
from case_hf.distillation.teacher import load_teacher
from case_hf.errors import InputError
from case_hf.evaluation.evaluator import examples_from
from case_hf.loading import load_pipeline
from case_hf.training.backbone import public_name
from case_hf.training.card import model_card
from case_hf.training.checkpoints import Progress, RunFolder
from case_hf.training.loop import start_accelerator, validate

_WARM_UP_SHARE = 0.03

logger = logging.getLogger(__name__)


def _step(
    accelerator: Accelerator, student: nn.Module, optimizers: Sequence[Optimizer], batch: dict, rate: float
) -> float:
    loss = student(**{name: value.to(accelerator.device) for name, value in batch.items()})
    accelerator.backward(loss)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        optimizer.step()
        optimizer.zero_grad()
    return accelerator.reduce(loss.detach(), "mean").item()


def distill(
    data: str | Path,
    output: str | Path,
    options: DistillationOptions,
    texts: Sequence[Path] = (),
    resume: bool = False,
    lessons: Path | None = None,
) -> Progress:
    """Distil on a derived dataset and on `texts`, which have a sentence on each line. Keep the best epoch in `output`.

    The teachers' answers are kept in `lessons`, or else beside the checkpoints.
    """
    data = Path(data)
    summary, folder = Summary.load(data), RunFolder(Path(output), resume)
    lines = [line for path in texts for line in read_lines(path)]
    accelerator = start_accelerator(Path(output), ())
    say = logger.info if accelerator.is_main_process else logger.debug
    set_seed(options.random_seed)
    start = load_pipeline(options.start_from, str(accelerator.device))
    if not start.model.has_open_vocabulary:
        raise InputError(f"{options.start_from} has no transformer to fine-tune. Train it with --encoder transformer.")
    tokenizer, validation = (
        start.tokenizer,
        list(examples_from(read_split(data, "validation"), options.validation_queries)),
    )
    if not validation:
        raise InputError(f"{data} has no validation lists. Derive it from more text.")
    for name in options.teachers:  # now, so that a mistake leaves no run behind
        load_teacher(name)

    say("Choosing among %s training lists.", f"{summary.lists['train']:,}")
    rows = choose_rows(read_split(data, "train"), tokenizer.lexicon, options.sentences, options.random_seed)
    if not rows:
        raise InputError(f"{data} has no training sentence of {MAX_WORDS} words or fewer, once its list is cut out.")
    sources = mixed(rows, lines, options.random_seed)
    if left_out := len(lines) + len(rows) - len(sources):
        say("Left out %s lines of --text: blank, repeated, or over %d words.", f"{left_out:,}", MAX_WORDS)
    settings = asdict(options) | {
        "start_from": public_name(options.start_from),
        "teachers": " and ".join(map(public_name, options.teachers)),
    }
    fingerprint = hashlib.blake2b(repr(sources).encode(), digest_size=8).hexdigest()
    folder.claim(accelerator, settings | {"checkpoint_steps": None, "data": f"of fingerprint {fingerprint}"})
    taught = prepare_lessons(sources, start, options.teachers, lessons or folder.lessons, options.random_seed)
    batches = StudentBatches(taught, [row.terms for row in read_split(data, "train")], tokenizer, options)

    network = reading_in_place(start.model).to(accelerator.device)
    student = Student(network).train()
    student, *optimizers = accelerator.prepare(student, *student.optimizers(sparse=accelerator.device.type == "cpu"))
    progress, steps = folder.restore(accelerator), options.epochs * batches.steps_per_epoch
    say("Learning from %s seeds in %s sentences.", f"{len(taught.term_ids):,}", f"{len(taught.sentences):,}")
    disable = None if accelerator.is_main_process else True
    for step in tqdm(range(progress.step, steps), "Distilling", steps, initial=progress.step, disable=disable):
        rate = options.learning_rate * min((step + 1) / (_WARM_UP_SHARE * steps), 1 - step / steps)
        batch = batches.at(step, accelerator.process_index, accelerator.num_processes)
        progress.record_step(_step(accelerator, student, optimizers, batch, rate))
        ends_epoch = progress.step % batches.steps_per_epoch == 0
        if ends_epoch:
            recall = validate(accelerator, network, tokenizer, validation)
            loss = progress.record_epoch(batches.steps_per_epoch, recall)
            say("Epoch %d: loss %.3f, validation Recall@10 %.2f", len(progress.epochs), loss, recall)
            if accelerator.is_main_process and progress.best_epoch == len(progress.epochs):
                refit_speller(network, tokenizer)
                card = model_card(network.config, summary, settings, progress)
                folder.publish(network, tokenizer, card, options.quantize)
                network.train()
        if ends_epoch or progress.step % options.checkpoint_steps == 0:
            folder.save_checkpoint(accelerator, progress)
    say("The best model, of epoch %d, is in %s.", progress.best_epoch, output)
    accelerator.end_training()
    return progress
