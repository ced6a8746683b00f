"""The settings of a training run."""

from dataclasses import dataclass

from case_hf.configuration import CaseConfig
from case_hf.errors import InputError

_EPOCHS = 8
_MIN_STEPS_PER_EPOCH = 100


@dataclass(frozen=True)
class TrainingOptions:
    """None means a default that suits the size of the data."""

    encoder: str = "nbow"
    attention: str | None = None
    hidden_size: int = 100
    epochs: int = _EPOCHS
    batch_size: int | None = None  # lists in a step, over all processes
    learning_rate: float = 0.01
    negatives: int = 1000
    random_seed: int = 0
    checkpoint_steps: int = 2000
    validation_queries: int = 10_000
    quantize: bool = False

    def __post_init__(self) -> None:
        for name in ("hidden_size", "epochs", "batch_size", "learning_rate", "negatives", "checkpoint_steps"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value}.")
        if self.random_seed < 0:
            raise InputError(f"--random-seed must be 0 or more, not {self.random_seed}.")
        self.model_config()

    def model_config(self, **sizes: int) -> CaseConfig:
        return CaseConfig(context_encoder=self.encoder, attention=self.attention, hidden_size=self.hidden_size, **sizes)

    def lists_per_step(self, lists: int) -> int:
        """Large batches are fast, but a small corpus needs enough steps."""
        return self.batch_size or min(1024, max(8, lists // _MIN_STEPS_PER_EPOCH))
