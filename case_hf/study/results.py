"""The study's result files: one for each run, holding what it found for every test query."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from case_hf.errors import InputError
from case_hf.evaluation.outcomes import Outcomes


class Result(NamedTuple):
    outcomes: Outcomes
    notes: dict[str, Any]  # such as the case study's terms, and what was chosen on validation


def run_name(row: str, repeat: int) -> str:
    return f"{re.sub('[^a-z0-9]+', '-', row.lower())}-{repeat}"


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, row: str, repeat: int) -> Path:
        return self.folder / f"{run_name(row, repeat)}.safetensors"

    def has(self, row: str, repeat: int = 0) -> bool:
        return self._file(row, repeat).is_file()

    def save(self, row: str, repeat: int, result: Result) -> None:
        self.folder.mkdir(exist_ok=True)
        draft = self._file(row, repeat).with_suffix(".partial")
        draft.write_bytes(save(result.outcomes._asdict(), {"notes": json.dumps(result.notes)}))
        draft.replace(self._file(row, repeat))

    def load(self, row: str, repeat: int = 0) -> Result:
        try:
            with safe_open(self._file(row, repeat), "numpy") as file:
                parts = (np.array(file.get_tensor(name)) for name in Outcomes._fields)
                return Result(Outcomes(*parts), json.loads(file.metadata()["notes"]))
        except SafetensorError as error:
            raise InputError(f"{self._file(row, repeat)} is damaged ({error}). Remove it to run it again.") from error
