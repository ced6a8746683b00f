"""The tokenizer: any `tokenizer.json`, with the list of terms that the model ranks."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers
from transformers import BatchEncoding, TokenizersBackend

from case_hf.hub import PrivatePush
from case_hf.lexicon import TERMS_FILE, USAGE_FILE, Lexicon
from case_hf.queries import Query
from case_hf.terms import is_capitalized

PAD, UNK = "[PAD]", "[UNK]"
MAX_SEED_TOKENS = 12
# Enough for a window of ordinary tokens; it bounds the work on a long text.
_CHARS_PER_TOKEN = 24


def word_level_backend(words: Iterable[str] = ()) -> Tokenizer:
    """Lower-case words with no accents or punctuation. "c++" and "c#" are words."""
    backend = Tokenizer(models.WordLevel({word: i for i, word in enumerate([PAD, UNK, *words])}, unk_token=UNK))
    backend.normalizer = normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents(), normalizers.Lowercase()])
    backend.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+(?:\+\+|#)?"), behavior="removed", invert=True)
    return backend


class WordSplitter:
    """Text as the word-level tokenizer's words. Only the distinct pieces between spaces go through the tokenizer."""

    def __init__(self) -> None:
        self._backend, self.words_of = word_level_backend(), cache(self._split)

    def _split(self, piece: str) -> list[str]:
        normal = self._backend.normalizer.normalize_str(piece)
        return [word for word, _ in self._backend.pre_tokenizer.pre_tokenize_str(normal)]

    def __call__(self, text: str) -> list[str]:
        return [word for piece in text.split() for word in self.words_of(piece)]


def near_seed(left: str, right: str, window: int) -> tuple[str, str]:
    """The text that can hold the `window` tokens on each side of a seed."""
    reach = window * _CHARS_PER_TOKEN
    return left[max(0, len(left) - reach) :], right[:reach]


class CaseTokenizer(PrivatePush, TokenizersBackend):
    """Turns queries into model inputs. `terms[i]` is the spelling of the model's output `i`."""

    vocab_files_names = {  # noqa: RUF012
        "tokenizer_file": "tokenizer.json",
        "terms_file": TERMS_FILE,
        "usage_file": USAGE_FILE,
    }

    def __init__(
        self,
        terms: Lexicon | Sequence[str] | None = None,
        terms_file: str | None = None,
        usage_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        if terms is None:
            terms = Lexicon.load(terms_file, usage_file)
        self.lexicon = terms if isinstance(terms, Lexicon) else Lexicon(terms)
        self.terms = self.lexicon.terms
        # A "[SEP]" in a user's text is text.
        super().__init__(**{"pad_token": PAD, "unk_token": UNK, "split_special_tokens": True, **kwargs})

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """Load tokenizer.json whole. For a subclass with its own `__init__`, Transformers takes only the vocabulary."""
        return kwargs

    def _save(self, save_directory: str | os.PathLike, **options: Any) -> tuple[str, ...]:
        return (*super()._save(save_directory, **options), *self.lexicon.save(Path(save_directory)))

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, with no special ones."""
        backend = self.backend_tokenizer
        # A call such as `tokenizer(texts, padding=True)` leaves its settings on the backend.
        backend.no_padding()
        backend.no_truncation()
        if len(texts) < 64:  # not worth waking the library's threads
            return [backend.encode(text, add_special_tokens=False).ids for text in texts]
        return [encoding.ids for encoding in backend.encode_batch_fast(list(texts), add_special_tokens=False)]

    def phrase_ids(self, phrases: Sequence[str]) -> list[list[int]]:
        """The tokens of seeds or terms: at least one each, and at most `MAX_SEED_TOKENS`."""
        return [ids[:MAX_SEED_TOKENS] or [self.unk_token_id] for ids in self.token_ids(phrases)]

    def context_ids(self, sides: Sequence[tuple[str, str]], window: int) -> list[tuple[list[int], list[int]]]:
        """The `window` tokens nearest to the seed, from each pair of left and right texts."""
        ids = self.token_ids([side for left, right in sides for side in near_seed(left, right, window)])
        return [
            (left[max(0, len(left) - window) :], right[:window])
            for left, right in zip(ids[::2], ids[1::2], strict=True)
        ]

    def visible(self, left: str, right: str, window: int) -> tuple[str, str]:
        """The text of the tokens that `context_ids` keeps."""
        left, right = near_seed(left, right, window)
        before, after = (
            self.backend_tokenizer.encode(side, add_special_tokens=False).offsets for side in (left, right)
        )
        return left[before[-window:][0][0] :] if before else "", right[: after[:window][-1][1]] if after else ""

    def frame(self) -> tuple[list[int], list[int]]:
        """The special tokens that open and close a sequence."""
        opening, closing = self.cls_token_id, self.sep_token_id
        return ([], []) if opening is None or closing is None else ([opening], [closing])

    def encode_queries(self, queries: Sequence[Query], window: int) -> BatchEncoding:
        """Padded `input_ids`, `attention_mask` and `seed_mask`, with `window` tokens on each side of each seed."""
        contexts = self.context_ids([(query.left, query.right) for query in queries], window)
        seeds = self.phrase_ids([query.seed for query in queries])
        return self.lay_out([(left, seed, right) for (left, right), seed in zip(contexts, seeds, strict=True)], queries)

    def lay_out(self, rows: Sequence[Sequence[list[int]]], queries: Sequence[Query]) -> BatchEncoding:
        """Each row is the tokens of text and of seeds by turns. `queries` has those seeds, in the same order."""
        opening, closing = self.frame()
        width = len(opening + closing) + max(sum(map(len, row)) for row in rows)
        input_ids = np.full((len(rows), width), self.pad_token_id)
        attention_mask, seed_mask = np.zeros_like(input_ids), np.zeros_like(input_ids)
        for i, row in enumerate(rows):
            ids = list(opening)
            for place, part in enumerate(row):
                if place % 2:
                    seed_mask[i, len(ids) : len(ids) + len(part)] = place // 2 + 1
                ids += part
            ids += closing
            input_ids[i, : len(ids)] = ids
            attention_mask[i, : len(ids)] = 1
        arrays = {"input_ids": input_ids, "attention_mask": attention_mask, "seed_mask": seed_mask}
        if self.mask_token is not None:  # the tokenizer of a transformer
            arrays["seed_term_ids"] = np.array([self.lexicon.terms_meant_by(query) for query in queries])
            arrays["seed_is_capitalized"] = np.array([is_capitalized(query.seed) for query in queries])
        return BatchEncoding({name: torch.from_numpy(array) for name, array in arrays.items()})
