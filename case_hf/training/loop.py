"""The Accelerate training loop."""

import hashlib
import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, set_seed
from torch.optim import Optimizer
from tqdm.auto import tqdm

from case_hf.data.folder import Summary, read_split
from case_hf.errors import InputError
from case_hf.evaluation.evaluator import Example, evaluate_ranker, examples_from
from case_hf.evaluation.rankers import ModelRanker
from case_hf.modeling import CaseModel
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import TrainingOptions
from case_hf.training.batches import Batches, E_
from case_hf.training.card import model_card
from case_hf.training.checkpoints import Progress, RunFolder
from case_hf.training.corpus import TrainingLists
from case_hf.training.optimizers import build_optimizers
from case_hf.training.start import start_run

# By epoch and not by the share of the run, so that a finished run can be extended with --resume.
_DECAY_PER_EPOCH = E_("DECAY",0.7)
_FREE_ON_RESUME = ("epochs", "checkpoint_steps")

logger = logging.getLogger(__name__)


def train_step(
    accelerator: Accelerator, model: torch.nn.Module, optimizers: Sequence[Optimizer], batches: Batches, step: int
) -> float:
    """Take one step, and return the mean loss of its queries over all processes."""
    batch, share = batches.at(step, accelerator.process_index, accelerator.num_processes)
    # Gradients are averaged over the processes, which hold different numbers of queries.
    loss = model(**{name: value.to(accelerator.device) for name, value in batch.items()}).loss
    loss = loss * (share * accelerator.num_processes)
    accelerator.backward(loss)
    for optimizer in optimizers:
        optimizer.step()
        optimizer.zero_grad()
    return accelerator.reduce(loss.detach(), "mean").item()


def _validate(accelerator: Accelerator, model: CaseModel, tokenizer: CaseTokenizer, examples: list[Example]) -> float:
    recall = [0.0]
    if accelerator.is_main_process:
        ranker = ModelRanker(ContextExpansionPipeline(model, tokenizer, device=accelerator.device))
        recall = [evaluate_ranker(ranker, examples)["recall@10"]]
        model.train()
    return broadcast_object_list(recall)[0]


def _identity(options: TrainingOptions, lists: TrainingLists) -> dict[str, Any]:
    digest = hashlib.blake2b(digest_size=8)
    for array in vars(lists).values():
        digest.update(array.tobytes())
    settings = {name: value for name, value in asdict(options).items() if name not in _FREE_ON_RESUME}
    return settings | {"data": f"of fingerprint {digest.hexdigest()}"}


def train(data: str | Path, output: str | Path, options: TrainingOptions | None = None, resume: bool = False) -> Progress:
    """Train on a derived dataset, and keep the epoch with the best validation Recall@10 in `output`."""
    data, options = Path(data), options or TrainingOptions()
    summary, folder = Summary.load(data), RunFolder(Path(output), resume)
    accelerator = Accelerator()
    say = logger.info if accelerator.is_main_process else logger.debug
    set_seed(options.random_seed)

    say("Reading %s training lists.", f"{summary.lists['train']:,}")
    network, tokenizer, lists = start_run(data, summary, options)
    validation = examples_from(read_split(data, "validation"), options.validation_queries)
    options = replace(options, batch_size=options.lists_per_step(len(lists)))
    folder.claim(accelerator, _identity(options, lists))
    batches = Batches(lists, tokenizer, options)
    # NCCL cannot average sparse gradients, and a GPU has little to gain from them.
    optimizers = build_optimizers(network, options.learning_rate, sparse=accelerator.device.type == "cpu")
    model, *optimizers = accelerator.prepare(network.train(), *optimizers)
    progress = folder.restore(accelerator)
    say("Training on %s terms, with %s.", f"{len(tokenizer.terms):,}", accelerator.device)

    steps = options.epochs * batches.steps_per_epoch
    bar = tqdm(desc="Training", total=steps, initial=progress.step, disable=None if accelerator.is_main_process else True)
    with bar:
        while progress.step < steps:
            rate = options.learning_rate * _DECAY_PER_EPOCH ** (progress.step / batches.steps_per_epoch)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = rate
            loss = train_step(accelerator, model, optimizers, batches, progress.step)
            if not math.isfinite(loss):
                raise InputError(
                    f"The loss became {loss} at step {progress.step + 1}. The last checkpoint and the best model are "
                    "kept. Train again with a lower --learning-rate."
                )
            progress.step += 1
            progress.loss_sum += loss
            bar.update()

            ends_epoch = progress.step % batches.steps_per_epoch == 0
            if ends_epoch:
                recall = _validate(accelerator, network, tokenizer, validation)
                loss, progress.loss_sum = progress.loss_sum / batches.steps_per_epoch, 0.0
                progress.epochs.append({"loss": loss, "recall@10": recall})
                say("Epoch %d: loss %.3f, validation Recall@10 %.2f", len(progress.epochs), loss, recall)
                if accelerator.is_main_process and progress.best_epoch == len(progress.epochs):
                    card = model_card(network.config, summary, options, progress)
                    folder.publish(network, tokenizer, card, options.quantize)
            if ends_epoch or progress.step % options.checkpoint_steps == 0:
                folder.save_checkpoint(accelerator, progress)
    say("The best model, of epoch %d, is in %s.", progress.best_epoch, output)
    accelerator.end_training()
    return progress
