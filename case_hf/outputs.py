"""Write files and folders whole or not at all, and never over a user's files."""

from collections.abc import Iterator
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
def staged_file(file: Path) -> Iterator[Path]:
    """Yield a hidden path that becomes `file` when the block ends well."""
    if file.exists():
        raise InputError(f"{file} already exists. Choose another --output, or remove it first.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as scratch:
        yield Path(scratch) / file.name
        (Path(scratch) / file.name).rename(file)
