"""The files of a saved thesaurus."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from huggingface_hub import ModelCardData
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save
from scipy import sparse

from case_hf.cards import name_list, table
from case_hf.errors import InputError

FORMAT_VERSION = 1
INDEX_FILE, VECTORS_FILE = "thesaurus.json", "vectors.safetensors"
FILES = (INDEX_FILE, VECTORS_FILE, "README.md")


class Entries(NamedTuple):
    words: list[str]  # commonest first
    frequencies: NDArray[np.int64]
    contexts: list[str]
    vectors: sparse.csr_array  # (words, contexts), with rows of at most unit length
    settings: dict[str, Any]


def _card(entries: Entries) -> str:
    header = ModelCardData(language="en", library_name="case-hf", tags=["case-hf", "thesaurus"])
    return f"""---
{header.to_yaml()}
---

# A thesaurus

It gives the near-synonyms of {len(entries.words):,} nouns, by {len(entries.contexts):,} contexts that they share.

```python
from case_hf.thesaurus import Thesaurus

Thesaurus.from_pretrained("this folder, or its Hub id").query("a noun")
```

{table(["setting", "value"], [item for item in entries.settings.items() if item[0] != "sources"])}

Opposites and siblings share contexts too, so they are among its answers. Its words and its stereotypes come from these
sources, whose licences apply:

{name_list(entries.settings["sources"])}
"""


def _checksum(words: list[str], contexts: list[str]) -> int:
    return zlib.crc32("\n".join(words + contexts).encode())


def write_entries(entries: Entries, folder: Path) -> None:
    vectors = entries.vectors
    arrays = {"weights": vectors.data, "columns": vectors.indices.astype(np.int32), "starts": vectors.indptr}
    content = save(arrays | {"frequencies": entries.frequencies})
    checksums = {"vectors": zlib.crc32(content), "names": _checksum(entries.words, entries.contexts)}
    index = {"format_version": FORMAT_VERSION, "checksums": checksums, "settings": entries.settings}
    index |= {"words": entries.words, "contexts": entries.contexts}
    (folder / VECTORS_FILE).write_bytes(content)
    (folder / INDEX_FILE).write_text(json.dumps(index, ensure_ascii=False, indent=0), encoding="utf-8")
    (folder / "README.md").write_text(_card(entries), encoding="utf-8")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Copy or build the thesaurus again.") from error


def read_entries(index_file: Path, vectors_file: Path) -> Entries:
    with _blaming(index_file):
        index = json.loads(index_file.read_bytes())
        if (version := index["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{index_file} was written by a newer case-hf (format {version}). Upgrade it.")
        words, contexts, settings, checksums = (index[key] for key in ("words", "contexts", "settings", "checksums"))
        if _checksum(words, contexts) != checksums["names"]:
            raise ValueError("its words or contexts have changed")
    with _blaming(vectors_file):
        if zlib.crc32(content := vectors_file.read_bytes()) != checksums["vectors"]:
            raise ValueError(f"its checksum is not the one in {INDEX_FILE}")
        arrays = load(content)
        shape = len(words), len(contexts)
        vectors = sparse.csr_array((arrays["weights"], arrays["columns"], arrays["starts"]), shape)
        vectors.check_format()
        return Entries(words, arrays["frequencies"], contexts, vectors, settings)
