"""The settings of a distillation run."""

from dataclasses import dataclass

from case_hf.errors import InputError
from case_hf.training.arguments import require_positive

# The first knows everyday language better, and the second rare senses.
DEFAULT_TEACHERS = ("FacebookAI/roberta-base", "google-bert/bert-base-uncased")


@dataclass(frozen=True)
class DistillationOptions:
    start_from: str
    teachers: tuple[str, ...] = DEFAULT_TEACHERS
    sentences: int = 200_000  # at most, from the training lists
    epochs: int = 3
    batch_size: int = 96  # sentences in a step, over all processes
    learning_rate: float = 3e-4  # the transformer's, at its peak
    random_seed: int = 0
    checkpoint_steps: int = 500
    validation_queries: int = 4000
    quantize: bool = False

    def __post_init__(self) -> None:
        require_positive(self, ("sentences", "epochs", "batch_size", "learning_rate", "checkpoint_steps"))
        if self.random_seed < 0:
            raise InputError(f"--random-seed must be 0 or more, not {self.random_seed}.")
