"""Check the pipeline's keyword options."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from case_hf.errors import InputError
from case_hf.queries import MAX_SEED_CHARS, has_surrogate, is_whole_number

MAX_EXAMPLES = 100
MAX_CANDIDATES = 1_000_000
_LIMITS = {"like": MAX_EXAMPLES, "unlike": MAX_EXAMPLES, "candidates": MAX_CANDIDATES}
_OPTIONS = ("seed", "occurrence", "top_k", *_LIMITS, "explain")


def positive(name: str, value: Any) -> int:
    if not is_whole_number(value) or value < 1:
        raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    return int(value)


def _phrases(name: str, value: Any) -> tuple[str, ...]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    phrases = tuple(islice(value, _LIMITS[name] + 1)) if is_many else (value,)
    if len(phrases) > _LIMITS[name]:
        raise InputError(f"{name} takes at most {_LIMITS[name]:,} phrases.")
    for phrase in phrases:
        if not isinstance(phrase, str) or not 0 < len(phrase.strip()) <= MAX_SEED_CHARS or has_surrogate(phrase):
            raise InputError(f"{name} must hold phrases of 1 to {MAX_SEED_CHARS} characters, not {phrase!r:.80}.")
    if name == "candidates" and not phrases:
        raise InputError("candidates is empty. Give some phrases, or leave it out to rank all of the model's terms.")
    return phrases


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set. `seed` and `occurrence` are checked later, against each text."""
    checked = {}
    for name, value in options.items():
        if name not in _OPTIONS:
            raise TypeError(f"Unknown option {name!r}. Use {', '.join(_OPTIONS)} or batch_size.")
        if value is not None:
            checked[name] = (
                _phrases(name, value) if name in _LIMITS else positive(name, value) if name == "top_k" else value
            )
    return checked
