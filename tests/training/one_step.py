"""Run by every process: a step of every encoder, shared and alone. Writes what this process saw."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import torch
from accelerate.utils import gather_object, set_seed

from case_hf.configuration import ATTENTION_CHOICES
from case_hf.data.folder import Summary
from case_hf.training.arguments import TrainingOptions
from case_hf.training.loop import start_accelerator, train_step
from case_hf.training.optimizers import build_optimizers
from case_hf.training.start import prepare_batches, start_run

data, backbone, output = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
accelerator, report = start_accelerator(output, []), {}


def new_run(options):
    set_seed(0)
    start = start_run(data, Summary.load(data), options)
    batches = prepare_batches(start, options, output / "readings")
    build_optimizers(start.model, options.gradients == "sparse")
    # Plain descent, under which a wrongly scaled gradient shows. Adam would hide it.
    return start.model.train(), torch.optim.SGD(start.model.parameters(), lr=1), batches


def flat(model):
    return torch.cat([weight.detach().flatten() for weight in model.parameters()])


for encoder, scorers in ATTENTION_CHOICES.items():
    pretrained = backbone if encoder == "transformer" else None
    options = TrainingOptions(encoder, scorers[0], pretrained, hidden_size=8, batch_size=25, negatives=10)
    for gradients in ("sparse", "dense"):
        alone, optimizer, batches = new_run(replace(options, gradients=gradients))
        before = flat(alone)
        for step in (0, batches.steps_per_epoch - 1):  # the last step is a short one
            alone(**batches.at(step)[0]).loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        shared, optimizer, batches = new_run(replace(options, gradients=gradients))
        model, optimizer = accelerator.prepare(shared, optimizer)
        for step in (0, batches.steps_per_epoch - 1):
            train_step(accelerator, model, [optimizer], batches, step, accumulation=2)
        first, second = gather_object([flat(shared)])
        report[f"{encoder}, {gradients}"] = {
            "moved": (flat(alone) - before).abs().max().item(),
            "from one process": (flat(shared) - flat(alone)).abs().max().item(),
            "between ranks": (first - second).abs().max().item(),
        }
(output / f"{accelerator.process_index}-of-{accelerator.num_processes}.json").write_text(json.dumps(report))
accelerator.end_training()
