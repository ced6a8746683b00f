"""The Accelerate training loop."""

import hashlib
import logging
import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.tracking import get_available_trackers
from accelerate.utils import DistributedDataParallelKwargs, gather_object, set_seed
from torch.optim import Optimizer
from tqdm.auto import tqdm

from case_hf.data.folder import Summary, read_split
from case_hf.errors import InputError
from case_hf.evaluation.evaluator import Example, examples_from, recall_at_10, score_ranker
from case_hf.evaluation.rankers import ModelRanker
from case_hf.loading import load_pipeline
from case_hf.modeling import CaseModel
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import TrainingOptions
from case_hf.training.backbone import public_name
from case_hf.training.batches import Batches
from case_hf.training.card import model_card
from case_hf.training.cbow import WordVectors
from case_hf.training.checkpoints import Progress, RunFolder
from case_hf.training.corpus import TrainingLists
from case_hf.training.linking import link_terms
from case_hf.training.optimizers import build_optimizers, set_learning_rate
from case_hf.training.start import prepare_batches, start_run

_FREE_ON_RESUME = ("epochs", "checkpoint_steps", "accumulation")
_STEPS_PER_LOG = 10

logger = logging.getLogger(__name__)


def train_step(
    accelerator: Accelerator,
    model: torch.nn.Module,
    optimizers: Sequence[Optimizer],
    batches: Batches,
    step: int,
    accumulation: int = 1,
) -> float:
    """Take one step, and return the mean loss of its queries over all processes."""
    processes, total = accelerator.num_processes, torch.zeros((), device=accelerator.device)
    for turn in range(accumulation):
        batch, share = batches.at(step, turn * processes + accelerator.process_index, accumulation * processes)
        with accelerator.no_sync(model) if turn + 1 < accumulation else nullcontext():
            loss = model(**{name: value.to(accelerator.device) for name, value in batch.items()}).loss
            # Gradients are averaged over the processes, which hold different numbers of queries.
            loss = loss * (share * processes)
            accelerator.backward(loss)
        total += loss.detach()
    for optimizer in optimizers:
        optimizer.step()
        optimizer.zero_grad()
    return accelerator.reduce(total, "mean").item()


def validate(accelerator: Accelerator, model: CaseModel, tokenizer: CaseTokenizer, examples: list[Example]) -> float:
    """Each process scores its own share. None is padded out, so each query counts once."""
    mine = examples[accelerator.process_index :: accelerator.num_processes]
    label = "Validating" if accelerator.is_main_process else None
    ranker = ModelRanker(ContextExpansionPipeline(model, tokenizer, device=accelerator.device))
    recalls = gather_object(score_ranker(ranker, mine, label).values().tolist() if mine else [])
    model.train()
    return math.fsum(recalls) / len(recalls)


def start_accelerator(output: Path, trackers: Sequence[str]) -> Accelerator:
    # Accelerate passes over a tracker that is not installed, in silence.
    installed = list(map(str, get_available_trackers()))
    if missing := [name for name in trackers if name not in installed]:
        raise InputError(f"The tracker {missing[0]} is not installed. Installed: {', '.join(installed) or 'none'}.")
    handlers = [DistributedDataParallelKwargs(broadcast_buffers=False)]
    # Told nothing, each launched process on a machine with no GPU would believe that it is alone.
    cpu = not torch.accelerator.is_available()
    return Accelerator(cpu=cpu, log_with=list(trackers) or None, project_dir=output / "logs", kwargs_handlers=handlers)


def _identity(options: TrainingOptions, lists: TrainingLists) -> dict[str, Any]:
    digest = hashlib.blake2b(digest_size=8)
    for array in vars(lists).values():
        if isinstance(array, np.ndarray):
            digest.update(array.tobytes())
    settings = {name: value for name, value in asdict(options).items() if name not in _FREE_ON_RESUME}
    return settings | {"data": f"of fingerprint {digest.hexdigest()}"}


def train(
    data: str | Path,
    output: str | Path,
    options: TrainingOptions | None = None,
    resume: bool = False,
    readings: Path | None = None,
    trackers: Sequence[str] = (),
    word_vectors: WordVectors | None = None,
) -> Progress:
    """Train on a derived dataset, and keep the epoch with the best validation Recall@10 in `output`.

    A transformer's readings of the data are kept in `readings`, or else beside the checkpoints. `trackers` are
    Accelerate's, by name. `word_vectors` spares a run with `options.cbow` from training its own.
    """
    data, options = Path(data), options or TrainingOptions()
    summary, folder = Summary.load(data), RunFolder(Path(output), resume)
    accelerator = start_accelerator(Path(output), trackers)
    say = logger.info if accelerator.is_main_process else logger.debug
    set_seed(options.random_seed)

    say("Reading %s training lists.", f"{summary.lists['train']:,}")
    start = start_run(data, summary, options, word_vectors)
    network, tokenizer = start.model.to(accelerator.device), start.tokenizer
    validation = list(
        examples_from(read_split(data, "validation", options.without_hypernyms), options.validation_queries)
    )
    options = options.settled(network.config, len(start.lists))
    if options.gradients == "auto":  # NCCL cannot average sparse gradients, and a GPU has little to gain from them
        options = replace(options, gradients="sparse" if accelerator.device.type == "cpu" else "dense")
    options = replace(options, start_from=options.start_from and public_name(options.start_from))
    folder.claim(accelerator, _identity(options, start.lists))
    batches = prepare_batches(start, options, readings or folder.readings)
    model, *optimizers = accelerator.prepare(network.train(), *build_optimizers(network, options.gradients == "sparse"))
    progress = folder.restore(accelerator)
    accelerator.init_trackers("case-hf", {name: value for name, value in asdict(options).items() if value is not None})
    processes = f"{accelerator.num_processes} processes" if accelerator.num_processes > 1 else "1 process"
    precision = "" if accelerator.mixed_precision == "no" else f", with {accelerator.mixed_precision}"
    say(
        "Training on %s terms, in %s on %s%s.",
        f"{len(tokenizer.terms):,}",
        processes,
        accelerator.device.type,
        precision,
    )

    steps = options.epochs * batches.steps_per_epoch
    bar = tqdm(
        desc="Training", total=steps, initial=progress.step, disable=None if accelerator.is_main_process else True
    )
    with bar:
        while progress.step < steps:
            set_learning_rate(optimizers, options, progress.step, batches.steps_per_epoch)
            loss = train_step(accelerator, model, optimizers, batches, progress.step, options.accumulation)
            progress.record_step(loss)
            bar.update()
            if progress.step % _STEPS_PER_LOG == 0:
                accelerator.log({"loss": loss}, progress.step)

            ends_epoch = progress.step % batches.steps_per_epoch == 0
            if ends_epoch:
                recall = validate(accelerator, network, tokenizer, validation)
                loss = progress.record_epoch(batches.steps_per_epoch, recall)
                accelerator.log({"epoch_loss": loss, "validation_recall_at_10": recall}, progress.step)
                say("Epoch %d: loss %.3f, validation Recall@10 %.2f", len(progress.epochs), loss, recall)
                if accelerator.is_main_process and progress.best_epoch == len(progress.epochs):
                    card = model_card(network.config, summary, asdict(options), progress)
                    copies = [] if network.links is None else [folder.unlinked]
                    folder.publish(network, tokenizer, card, options.quantize, *copies)
            if ends_epoch or progress.step % options.checkpoint_steps == 0:
                folder.save_checkpoint(accelerator, progress)
    if network.links is not None and accelerator.is_main_process:
        best = load_pipeline(str(folder.unlinked.absolute()), str(accelerator.device))
        link_terms(best.model, tokenizer, start.lists, network.links.all())
        progress.linked_recall = recall_at_10(ModelRanker(best), validation, "Validating")
        card = model_card(network.config, summary, asdict(options), progress)
        folder.publish(best.model, tokenizer, card, options.quantize)
        say("With links between terms: validation Recall@10 %.2f", progress.linked_recall)
    say("The best model, of epoch %d, is in %s.", progress.best_epoch, output)
    accelerator.end_training()
    return progress
