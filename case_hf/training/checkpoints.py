"""Checkpoints, and the best model so far. A run may be killed at any point, so each appears whole or not at all."""

import json
import math
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accelerate import Accelerator

from case_hf.errors import InputError
from case_hf.modeling import CaseModel
from case_hf.outputs import require_vacant
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import flag

CHECKPOINTS = "checkpoints"
_PROGRESS_FILE = "progress.json"
_RUN_FILE = "run.json"


@dataclass
class Progress:
    step: int = 0
    loss_sum: float = 0.0  # over the current epoch
    epochs: list[dict[str, float]] = field(default_factory=list)  # "loss" and validation "recall@10"
    linked_recall: float | None = None  # of the best epoch, once it has its links

    def record_step(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise InputError(
                f"The loss became {loss} at step {self.step + 1}. The last checkpoint and the best model are "
                "kept. Train again with a lower --learning-rate."
            )
        self.step += 1
        self.loss_sum += loss

    def record_epoch(self, steps: int, recall: float) -> float:
        """Return the epoch's mean loss."""
        loss, self.loss_sum = self.loss_sum / steps, 0.0
        self.epochs.append({"loss": loss, "recall@10": recall})
        return loss

    @property
    def best_epoch(self) -> int:
        """Counted from 1. A tie goes to the later epoch."""
        return max(range(len(self.epochs)), key=lambda i: (self.epochs[i]["recall@10"], i)) + 1


class RunFolder:
    """The output folder: the best model at the top, and what `--resume` needs under checkpoints/."""

    def __init__(self, output: Path, resume: bool) -> None:
        self.output, self._checkpoints = output, output / CHECKPOINTS
        self.unlinked = self._checkpoints / "unlinked"  # the best epoch, so that linking can be done again
        self.readings = self._checkpoints / "readings"
        self.lessons = self._checkpoints / "lessons"
        self._run_file = self._checkpoints / _RUN_FILE
        if not resume:
            require_vacant(output, "Pass --resume to continue a run there, or choose another --output.")
        elif not self.holds_run(output):
            raise InputError(f"{output} holds no run to resume. Check --output, or start one without --resume.")

    @staticmethod
    def holds_run(output: Path) -> bool:
        return (output / CHECKPOINTS / _RUN_FILE).is_file()

    def claim(self, accelerator: Accelerator, run: dict[str, Any]) -> None:
        """Record what defines a new run, or check that a resumed one is the same."""
        accelerator.wait_for_everyone()
        if self._run_file.is_file():
            started = json.loads(self._run_file.read_text(encoding="utf-8"))
            if changed := [name for name in run if run[name] != started.get(name)]:
                name = changed[0]
                raise InputError(
                    f"The run in {self.output} was started with {flag(name)} {started.get(name)}, "
                    f"not {run[name]}. Resume with the same data and flags, or choose another --output."
                )
        accelerator.wait_for_everyone()
        if accelerator.is_main_process and not self._run_file.is_file():
            self._checkpoints.mkdir(parents=True, exist_ok=True)
            draft = self._run_file.with_suffix(".partial")
            draft.write_text(json.dumps(run, indent=2), encoding="utf-8")
            draft.replace(self._run_file)

    def _saved(self) -> list[Path]:
        return sorted(self._checkpoints.glob("step-*"))

    def restore(self, accelerator: Accelerator) -> Progress:
        if not (saved := self._saved()):
            return Progress()
        try:
            accelerator.load_state(str(saved[-1]))
            return Progress(**json.loads((saved[-1] / _PROGRESS_FILE).read_text(encoding="utf-8")))
        except Exception as error:  # safetensors, torch and json each have their own
            raise InputError(f"The checkpoint {saved[-1]} is damaged ({error}). Remove it to start again.") from error

    def save_checkpoint(self, accelerator: Accelerator, progress: Progress) -> None:
        draft = self._checkpoints / "partial"
        accelerator.save_state(str(draft))
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            (draft / _PROGRESS_FILE).write_text(json.dumps(asdict(progress)), encoding="utf-8")
            older = self._saved()
            draft.rename(self._checkpoints / f"step-{progress.step:09}")
            for checkpoint in older:
                shutil.rmtree(checkpoint)
        accelerator.wait_for_everyone()

    def publish(self, model: CaseModel, tokenizer: CaseTokenizer, card: str, quantize: bool, *folders: Path) -> None:
        """Write the model to the output folder, and to any others."""
        for folder in (*folders, self.output):
            folder.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=self._checkpoints) as scratch:
                model.save_pretrained(scratch, quantize=quantize)
                tokenizer.save_pretrained(scratch)
                (card_file := Path(scratch) / "README.md").write_text(card, encoding="utf-8")
                # Only the weights and the card differ between epochs, and a folder is no model until it has a config.
                files, mode = list(Path(scratch).iterdir()), card_file.stat().st_mode
                for file in sorted(files, key=lambda file: file.name == "config.json"):
                    file.chmod(mode)  # safetensors makes files that only their owner can read
                    file.replace(folder / file.name)
