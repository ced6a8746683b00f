"""The settings of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from case_hf.configuration import CaseConfig
from case_hf.errors import InputError

DEFAULT_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
_MIN_STEPS_PER_EPOCH = 100
_MAX_LISTS_PER_STEP = 1024
_POSITIVE = (
    "hidden_size",
    "context_window",
    "min_word_count",
    "epochs",
    "batch_size",
    "accumulation",
    "learning_rate",
    "negatives",
    "checkpoint_steps",
)

Gradients = Literal["auto", "sparse", "dense"]


def flag(name: str) -> str:
    return {"start_from": "--from", "teachers": "--teacher"}.get(name, f"--{name.replace('_', '-')}")


def require_positive(options: object, names: Sequence[str]) -> None:
    for name in names:
        if (value := getattr(options, name)) is not None and not value > 0:
            raise InputError(f"{flag(name)} must be above 0, not {value}.")


@dataclass(frozen=True)
class TrainingOptions:
    """None means a default that suits the encoder, the data or the model to start from."""

    encoder: str | None = None
    attention: str | None = None
    backbone: str | None = None
    start_from: str | None = None
    hidden_size: int | None = None
    context_window: int | None = None
    min_word_count: int | None = None  # of a context word. None is 2, for the 25,000 commonest
    cbow: bool = False
    augment: bool = True  # make a word-level encoder's samples look like users' queries
    without_hypernyms: bool = False
    epochs: int = 8
    batch_size: int | None = None  # lists in a step, over all processes
    accumulation: int = 1  # parts that each process cuts its share of a step into
    learning_rate: float = 0.01
    # By epoch and not by the share of the run, so that a finished run can be extended.
    decay: float = 0.7
    negatives: int = 1000
    links_per_term: int = 14  # with a transformer
    gradients: Gradients = "auto"
    random_seed: int = 0
    checkpoint_steps: int = 2000
    validation_queries: int = 10_000
    quantize: bool = False

    def __post_init__(self) -> None:
        require_positive(self, _POSITIVE)
        if not 0 < self.decay <= 1:
            raise InputError(f"--decay must be above 0 and at most 1, not {self.decay}.")
        for name in ("random_seed", "links_per_term"):
            if (value := getattr(self, name)) < 0:
                raise InputError(f"{flag(name)} must be 0 or more, not {value}.")
        if (self.cbow or self.min_word_count or not self.augment) and (
            self.start_from or self.encoder == "transformer"
        ):
            raise InputError("--cbow, --min-word-count and --no-augment are for a new word-level model.")
        if self.start_from is None:
            self.model_config()
            if self.backbone and self.encoder != "transformer":
                raise InputError("--backbone needs --encoder transformer.")

    def model_config(self, **fields: Any) -> CaseConfig:
        encoder = self.encoder or "nbow"
        sizes: dict[str, Any] = {"hidden_size": 128, "context_window": 12} if encoder == "transformer" else {}
        sizes |= {name: size for name in ("hidden_size", "context_window") if (size := getattr(self, name))}
        return CaseConfig(context_encoder=encoder, attention=self.attention, **sizes, **fields)

    def lists_per_step(self, lists: int) -> int:
        """Large batches are fast, but a small corpus needs enough steps."""
        return self.batch_size or min(_MAX_LISTS_PER_STEP, max(8, lists // _MIN_STEPS_PER_EPOCH))

    def settled(self, config: CaseConfig, lists: int) -> "TrainingOptions":
        """With every default filled in."""
        return replace(
            self,
            encoder=config.context_encoder,
            attention=config.attention,
            backbone=config.backbone_name,
            hidden_size=config.hidden_size,
            context_window=config.context_window,
            batch_size=self.lists_per_step(lists),
        )
