"""The "context-expansion" pipeline."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypedDict

from transformers import Pipeline

from case_hf.errors import InputError
from case_hf.queries import Query, is_whole_number, parse_query
from case_hf.ranking import distinct_terms, ranked_rows, variant_of

TASK = "context-expansion"
DEFAULT_TOP_K = 10
DEFAULT_BATCH_SIZE = 32


class Expansion(TypedDict):
    term: str
    score: float
    sequence: str


class UnknownSeedWarning(UserWarning):
    """The model has a vector for no word of the seed."""


def _positive(name: str, value: Any) -> int:
    if not is_whole_number(value) or value < 1:
        raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    return int(value)


class ContextExpansionPipeline(Pipeline):
    """Given a seed term in a sentence, find other terms that fit there.

    ```python
    expand = pipeline("context-expansion")
    expand("Young barley grass is high in [amino acid].")
    expand("Shares of Apple fell.", seed="Apple", top_k=5)
    ```

    The three stages each handle a whole batch.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        terms = getattr(tokenizer, "terms", None)
        if terms is None or model.config.model_type != "case":
            raise InputError(f"The {TASK} task needs a CaseModel with its CaseTokenizer, as `case-hf train` saves them.")
        if len(terms) != model.config.num_terms:
            raise InputError(
                f"The model ranks {model.config.num_terms:,} terms, but its tokenizer lists {len(terms):,}. "
                "Use the files of one saved model, unchanged."
            )
        super().__init__(model.eval(), tokenizer, **kwargs)

    def _sanitize_parameters(
        self, seed: str | None = None, occurrence: int | None = None, top_k: int | None = None, **unknown: Any
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise TypeError(f"Unknown option {next(iter(unknown))!r}. Use seed, occurrence, top_k or batch_size.")
        marking = {name: value for name, value in (("seed", seed), ("occurrence", occurrence)) if value is not None}
        return marking, {}, {} if top_k is None else {"top_k": _positive("top_k", top_k)}

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any) -> Any:
        """Expand one query, or many.

        Args:
            inputs: A text, or a dict with "text" and either "start" and "end" or "seed" and "occurrence".
                Or many of those: a list, a generator, a dataset or one of its columns.
            seed: The seed's words, if the text does not mark them with brackets.
            occurrence: Which match of `seed` is meant, counted from 0.
            top_k: How many terms to return.
            batch_size: Queries that go through the model together.
            num_workers: Accepted like in other pipelines, and unused: tokenizing is a small part of the work.

        Returns:
            For one query, a list of {"term", "score", "sequence"}, best first. For a sized collection, a list of such
            lists. For a generator or a streamed dataset, an iterator of them.
        """
        marking, _, ranking = self._sanitize_parameters(**options)
        marking, ranking = self._preprocess_params | marking, self._postprocess_params | ranking
        sizes = (batch_size, self._batch_size, DEFAULT_BATCH_SIZE)
        size = _positive("batch_size", next(size for size in sizes if size is not None))
        is_sized = hasattr(inputs, "__len__")
        if isinstance(inputs, str | bytes | Mapping) or not (is_sized or isinstance(inputs, Iterable)):
            return self.run_single([parse_query(inputs, **marking)], {}, {}, ranking)[0]
        if hasattr(inputs, "iterrows"):
            inputs = inputs.to_dict("records")  # a data frame iterates over its column names
        results = self._stream(_parse_all(inputs, marking), size, ranking)
        return list(results) if is_sized else results

    def _stream(self, queries: Iterator[Query], size: int, ranking: dict[str, Any]) -> Iterator[list[Expansion]]:
        while True:
            batch: list[Query] = []
            try:
                batch.extend(islice(queries, size))
            except InputError:
                # A stream cannot be read again, so answer the items before the bad one.
                yield from self.run_single(batch, {}, {}, ranking) if batch else ()
                raise
            if not batch:
                return
            yield from self.run_single(batch, {}, {}, ranking)

    def preprocess(self, queries: Sequence[Query]) -> dict[str, Any]:
        inputs = self.tokenizer.encode_queries(queries, self.model.config.context_window)
        is_known = (inputs["seed_mask"].bool() & (inputs["input_ids"] != self.tokenizer.unk_token_id)).any(1)
        if not is_known.all():
            message = "The model knows no word of a seed, so its answer rests on the rest of the text alone."
            warnings.warn(message, UnknownSeedWarning, stacklevel=2)
        return {"inputs": dict(inputs), "queries": queries}

    def _forward(self, batch: dict[str, Any]) -> dict[str, Any]:
        return {"scores": self.model(**batch["inputs"]).logits.float().softmax(-1), "queries": batch["queries"]}

    def postprocess(self, outputs: dict[str, Any], top_k: int = DEFAULT_TOP_K) -> list[list[Expansion]]:
        rows = ranked_rows(outputs["scores"], self.tokenizer.terms, top_k)
        return [
            [
                Expansion(term=term, score=score, sequence=query.left + term + query.right)
                for term, score in distinct_terms(ranked, variant_of(query.seed), top_k)
            ]
            for query, ranked in zip(outputs["queries"], rows, strict=True)
        ]

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Save the model and tokenizer alone. The stock method adds source code and the bundled model's local path."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)


def _parse_all(items: Iterable[Any], marking: dict[str, Any]) -> Iterator[Query]:
    for number, item in enumerate(items):
        try:
            yield parse_query(item, **marking)
        except InputError as error:
            raise InputError(f"Item {number}: {error}") from None
