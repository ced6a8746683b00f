"""Run the frozen transformer over the training texts, once, in parts that outlast an interruption."""

import hashlib
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object
from numpy.typing import NDArray
from torch import Tensor
from tqdm.auto import tqdm

from case_hf.data.folder import ListRow
from case_hf.layers.inputs import pack_left
from case_hf.layers.reader import Reader
from case_hf.tokenization import CaseTokenizer
from case_hf.training.corpus import ABSENT, Ids

# Shares of the lists whose sentences are changed to look like users' queries.
_BARE_SEED = 0.35  # these also cost nothing to read
_SEARCH_QUERY = 0.1
_NO_CUE = 0.5
_ROWS_PER_PART = 16_384
_WORD = re.compile(r"\w+")

Vectors = NDArray[np.float16]


def like_queries(rows: Iterable[ListRow], random_seed: int) -> Iterator[ListRow]:
    draw = random.Random(random_seed)
    for row in rows:
        if draw.random() < _NO_CUE:
            row = row.without_cue()
        kind = draw.random()
        if kind < _BARE_SEED:
            row = ListRow("", row.terms, "")
        elif kind < _BARE_SEED + _SEARCH_QUERY:
            row = row.without_cue()
            # A search has a few words on one side, and short ones are seldom among them.
            words = [word for word in _WORD.findall(f"{row.left[-60:]} {row.right[:60]}")[1:-1] if len(word) > 3]
            start = draw.randrange(len(words) or 1)
            query = " ".join(words[start : start + draw.randint(1, 3)])
            row = ListRow(f"{query} ", row.terms, "") if draw.random() < 0.3 else ListRow("", row.terms, f" {query}")
        yield row


class ReadingStore:
    """Keeps readings in `folder`, under a hash of the transformer and the tokens."""

    def __init__(self, reader: Reader, tokenizer: CaseTokenizer, folder: Path) -> None:
        self._reader, self._tokenizer, self._folder, self._state = reader, tokenizer, folder, PartialState()
        self._digest = hashlib.blake2b(digest_size=12)
        for _, weight in sorted(reader.named_parameters()):
            self._digest.update(weight.detach().cpu().numpy().tobytes())

    def spellings(self, tokens: Ids) -> Vectors:
        return self._read("spellings", tokens, lambda ids: self._reader.spellings(*pack_left(ids, ids != ABSENT)))

    def contexts(self, left: Ids, seeds: Ids, right: Ids) -> Vectors:
        def read(ids: Tensor) -> Tensor:
            is_seed, start = torch.zeros_like(ids), len(self._tokenizer.frame()[0]) + left.shape[1]
            is_seed[:, start : start + seeds.shape[1]] = 1
            return self._reader.contexts(*pack_left(ids, ids != ABSENT), pack_left(is_seed, ids != ABSENT)[0])

        return self._read("sentences", np.hstack([left, seeds, right]), read)

    def _read(self, name: str, tokens: Ids, read: Callable[[Tensor], Tensor]) -> Vectors:
        is_main, parts = self._state.is_main_process, []
        starts = range(0, len(tokens), _ROWS_PER_PART)
        for start in tqdm(starts, f"Reading {name}", unit="part", disable=None if is_main else True):
            part, digest = tokens[start : start + _ROWS_PER_PART], self._digest.copy()
            digest.update(part.tobytes())
            path = self._folder / f"{name}-{digest.hexdigest()}.npy"
            (vectors,) = broadcast_object_list([np.load(path) if is_main and path.is_file() else None])
            if vectors is None:
                vectors = self._read_part(part, read)
                if is_main:
                    self._folder.mkdir(parents=True, exist_ok=True)
                    np.save(draft := path.with_suffix(".partial.npy"), vectors)
                    draft.replace(path)
            parts.append(vectors)
        return np.concatenate(parts)

    def _read_part(self, tokens: Ids, read: Callable[[Tensor], Tensor]) -> Vectors:
        distinct, positions = np.unique(tokens, axis=0, return_inverse=True)
        mine = np.array_split(distinct, self._state.num_processes)[self._state.process_index]
        opening, closing = (np.tile(np.array(ids, np.int32), (len(mine), 1)) for ids in self._tokenizer.frame())
        ids = torch.from_numpy(np.hstack([opening, mine, closing])).long().to(self._state.device)
        vectors = [read(ids).half().cpu().numpy()] if len(mine) else []
        return np.concatenate(gather_object(vectors))[positions]
