"""`case-hf push`"""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.configuration import SHIM_MODULE
from case_hf.data.folder import SUMMARY_FILE, Summary
from case_hf.errors import InputError
from case_hf.hub import upload
from case_hf.lexicon import TERMS_FILE, USAGE_FILE
from case_hf.loading import load_pipeline

# By name, so that checkpoints and a user's own files in the folder stay behind.
_FILES = {
    "model": (
        *("README.md", "config.json", "model*.safetensors", "model.safetensors.index.json", f"{SHIM_MODULE}.py"),
        *("tokenizer.json", "tokenizer_config.json", TERMS_FILE, USAGE_FILE),
    ),
    "dataset": ("README.md", SUMMARY_FILE, "data/*-[0-9]*.parquet"),
}


def push(
    folder: Annotated[Path, typer.Argument(help="A folder that `case-hf train` or `case-hf derive` wrote.")],
    repo_id: Annotated[str, typer.Argument(help="Such as org/name.")],
    public: Annotated[bool, typer.Option("--public", help="Let anyone read it.")] = False,
) -> None:
    """Upload a model or a dataset to the Hub, with its card. It is private unless you pass --public."""
    kind = "dataset" if (folder / SUMMARY_FILE).is_file() else "model"
    if kind == "dataset":
        Summary.load(folder)
    else:
        load_pipeline(str(folder.absolute()), "cpu")
    files = {file.relative_to(folder).as_posix(): file for pattern in _FILES[kind] for file in folder.glob(pattern)}
    try:
        print(upload(files, repo_id, kind, private=not public).commit_url)
    except InputError:
        raise
    except Exception as error:  # the Hub client and the HTTP library share no base class
        advice = "Check the name and your connection, and log in with `hf auth login`."
        raise InputError(f"Cannot upload to {repo_id}: {error}\n{advice}") from error
