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
_MODEL_FILES = (
    *("README.md", "config.json", "model*.safetensors", "model.safetensors.index.json", f"{SHIM_MODULE}.py"),
    *("tokenizer.json", "tokenizer_config.json", TERMS_FILE, USAGE_FILE),
)
_DATASET_FILES = ("README.md", SUMMARY_FILE, "data/*-[0-9]*.parquet")


def push(
    folder: Annotated[Path, typer.Argument(help="A folder that `train`, `derive` or `thesaurus build` wrote.")],
    repo_id: Annotated[str, typer.Argument(help="Such as org/name.")],
    public: Annotated[bool, typer.Option("--public", help="Let anyone read it.")] = False,
) -> None:
    """Upload a model, a dataset or a thesaurus to the Hub, with its card. It is private unless you pass --public."""
    from case_hf.thesaurus import Thesaurus, storage

    patterns: tuple[str, ...]
    kind = "dataset" if (folder / SUMMARY_FILE).is_file() else "model"
    if kind == "dataset":
        Summary.load(folder)
        patterns = _DATASET_FILES
    elif (folder / storage.INDEX_FILE).is_file():
        Thesaurus.from_pretrained(folder)
        patterns = storage.FILES
    else:
        load_pipeline(str(folder.absolute()), "cpu")
        patterns = _MODEL_FILES
    files = {file.relative_to(folder).as_posix(): file for pattern in patterns for file in folder.glob(pattern)}
    try:
        print(upload(files, repo_id, kind, private=not public).commit_url)
    except InputError:
        raise
    except Exception as error:  # the Hub client and the HTTP library share no base class
        advice = "Check the name and your connection, and log in with `hf auth login`."
        raise InputError(f"Cannot upload to {repo_id}: {error}\n{advice}") from error
