"""Write files and folders whole or not at all, and never over a user's files."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from case_hf.errors import InputError


def require_vacant(folder: Path, remedy: str = "Choose another --output, or remove it first.") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder. {remedy}")


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `folder` when the block ends well, and vanishes when it does not."""
    folder = folder.resolve()
    require_vacant(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        staging = Path(scratch) / folder.name
        staging.mkdir()
        yield staging
        if folder.exists():
            folder.rmdir()
        staging.rename(folder)


@contextmanager
def claim_folder(folder: Path, record_name: str, settings: Mapping[str, object]) -> Iterator[None]:
    """For work that goes on from the files in `folder`: record its settings there, or check that they are the same."""
    record, written = folder / record_name, json.loads(json.dumps(settings))
    if not record.is_file():
        with staged_folder(folder) as staging:
            (staging / record_name).write_text(json.dumps(written, indent=2), encoding="utf-8")
    started = json.loads(record.read_text(encoding="utf-8"))
    if name := next((name for name in written if written[name] != started.get(name)), None):
        raise InputError(
            f"The work in {folder} was started with {name.replace('_', ' ')} {started.get(name)}, not {written[name]}. "
            "Go on with the same input and flags, or choose another --output."
        )
    try:
        yield
    finally:
        if list(folder.iterdir()) == [record]:  # nothing was done, so a corrected command can start afresh
            record.unlink()
            folder.rmdir()


@contextmanager
def staged_file(file: Path) -> Iterator[Path]:
    """Yield a hidden path that becomes `file` when the block ends well."""
    if file.exists():
        raise InputError(f"{file} already exists. Choose another --output, or remove it first.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as scratch:
        yield Path(scratch) / file.name
        (Path(scratch) / file.name).rename(file)
