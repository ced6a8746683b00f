"""The `--model` option."""

from pathlib import Path
from typing import Annotated

import typer
from transformers import AutoConfig

from case_hf import BUNDLED_MODEL, CaseConfig, CaseModel, CaseTokenizer, ContextExpansionPipeline
from case_hf.errors import InputError

ModelOption = Annotated[str | None, typer.Option(help="A model folder or Hub id. By default, the bundled model.")]


def _looks_local(name: str) -> bool:
    """A Hub id is "org/name". Anything else is a path, so that a mistyped one is not sent to the Hub."""
    parts = name.split("/")
    return len(parts) != 2 or not parts[0][:1].isalnum() or Path(parts[0]).exists()


def load_pipeline(name: str | None) -> ContextExpansionPipeline:
    name = str(BUNDLED_MODEL) if name is None else name
    if _looks_local(name) and not (Path(name) / "config.json").is_file():
        problem = "has no config.json" if Path(name).is_dir() else "is not a folder"
        raise InputError(f"{name} {problem}. Give a folder that `case-hf train` wrote, or a Hub id such as org/name.")
    try:
        if not isinstance(AutoConfig.from_pretrained(name, trust_remote_code=False), CaseConfig):
            raise InputError(f"{name} is not a case-hf model. Give one that `case-hf train` wrote.")
        return ContextExpansionPipeline(CaseModel.from_pretrained(name), CaseTokenizer.from_pretrained(name))
    except InputError:
        raise
    except Exception as error:  # tokenizers raises a bare Exception for a damaged file
        raise InputError(f"Cannot load the model {name}: {error}\nCheck the name, and that its files are whole.") from error
