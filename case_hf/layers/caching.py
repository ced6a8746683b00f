"""Keep what inference derives from a module's weights, for as long as they stay the same."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from torch import Tensor

T = TypeVar("T")


class WeightCache(Generic[T]):
    def __init__(self) -> None:
        self._entry: tuple[object, T] | None = None

    def get(self, weights: Iterable[Tensor], build: Callable[[], T], key: object = None) -> T:
        state = key, [(weight.data_ptr(), 0 if weight.is_inference() else weight._version) for weight in weights]
        entry = self._entry
        if entry is None or entry[0] != state:
            entry = self._entry = state, build()
        return entry[1]

    def __getstate__(self) -> dict[str, None]:
        """A copy starts empty: packed weights cannot be copied or pickled."""
        return {"_entry": None}

    def clear(self) -> None:
        self._entry = None
