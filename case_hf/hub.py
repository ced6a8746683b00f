"""Uploads to the Hub. A model's terms come from its user's text, so every upload is private unless asked otherwise."""

import os
import sys
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError

from case_hf.errors import InputError

_PUSH_OPTIONS = ("private", "token", "revision", "create_pr", "commit_message", "commit_description")


def _claim_repo(api: HfApi, repo_id: str, repo_type: str, private: bool) -> str:
    """Make the repository, or check that the one there is fit to use. Returns its full id."""
    try:
        return api.create_repo(repo_id, repo_type=repo_type, private=private).repo_id
    except HfHubHTTPError as error:
        # A token may be allowed to write to a repository that it could not have made.
        if error.response.status_code not in (HTTPStatus.CONFLICT, HTTPStatus.FORBIDDEN):
            raise
    repo_id = repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}"
    if private and not api.repo_info(repo_id, repo_type=repo_type).private:
        raise InputError(f"{repo_id} exists and is public. To upload there, pass private=False (--public).")
    return repo_id


def upload(
    files: Mapping[str, Path],
    repo_id: str,
    repo_type: str = "model",
    *,
    private: bool | None = None,
    token: bool | str | None = None,
    revision: str | None = None,
    commit_message: str | None = None,
    **commit_options: Any,
) -> CommitInfo:
    """Upload files, by their names in the repository, in one commit, and list them on standard error."""
    api, private = HfApi(token=token), private is not False
    repo_id = _claim_repo(api, repo_id, repo_type, private)
    print(f"Uploading to {repo_id}{' (private)' if private else ''}:", *sorted(files), sep="\n  ", file=sys.stderr)
    if revision and not revision.startswith("refs/pr") and not commit_options.get("create_pr"):
        api.create_branch(repo_id, branch=revision, repo_type=repo_type, exist_ok=True)
    operations = [CommitOperationAdd(name, str(path)) for name, path in files.items()]
    message = commit_message or "Upload with case-hf"
    return api.create_commit(
        repo_id, operations, commit_message=message, repo_type=repo_type, revision=revision, **commit_options
    )


class PrivatePush:
    """Takes the place of both of Transformers' ways to push, which make public repositories."""

    def push_to_hub(self, repo_id: str, **options: Any) -> CommitInfo:
        """Upload what `save_pretrained` writes. Pass `private=False` for a public repository."""
        pushing = {name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, **options)
            return upload({file.name: file for file in Path(folder).iterdir()}, repo_id, **pushing)

    def save_pretrained(self, save_directory: str | os.PathLike, *, push_to_hub: bool = False, **options: Any) -> Any:
        pushing = {name: options.pop(name) for name in (*_PUSH_OPTIONS, "repo_id") if name in options}
        saved = self._save(save_directory, **options)
        if push_to_hub:
            self.push_to_hub(pushing.pop("repo_id", Path(save_directory).name), **pushing, **options)
        return saved

    def _save(self, save_directory: str | os.PathLike, **options: Any) -> Any:
        return super().save_pretrained(save_directory, **options)  # type: ignore[misc]
