"""The "context-expansion" pipeline."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NotRequired, TypedDict

from torch import Tensor
from transformers import Pipeline

from case_hf.errors import InputError
from case_hf.evidence import Evidence, find_evidence
from case_hf.hub import PrivatePush
from case_hf.layers.caching import WeightCache
from case_hf.modeling import CaseModel
from case_hf.options import checked_options, positive
from case_hf.queries import Query, parse_query
from case_hf.ranking import distinct_terms, ranked_rows
from case_hf.rewriting import Rewriter
from case_hf.scoring import Candidates, Scorer, Steering
from case_hf.siblings import unwanted_for
from case_hf.tokenization import CaseTokenizer

TASK = "context-expansion"
DEFAULT_TOP_K = 10
DEFAULT_BATCH_SIZE = 32
_MAX_STEERED_ROWS = 256


class Expansion(TypedDict):
    term: str
    score: float
    sequence: str
    evidence: NotRequired[list[Evidence]]


class ContextExpansionPipeline(PrivatePush, Pipeline):
    """Given a seed term in a sentence, find other terms that fit there.

    ```python
    expand = pipeline("context-expansion")
    expand("Young barley grass is high in [amino acid].")
    expand("Shares of Apple fell.", seed="Apple", top_k=5)
    ```

    The three stages each handle a whole batch.
    """

    model: CaseModel
    tokenizer: CaseTokenizer
    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        terms = getattr(tokenizer, "terms", None)
        if terms is None or model.config.model_type != "case":
            raise InputError(
                f"The {TASK} task needs a CaseModel with its CaseTokenizer, as `case-hf train` saves them."
            )
        if len(terms) != model.config.num_terms:
            raise InputError(
                f"The model ranks {model.config.num_terms:,} terms, but its tokenizer lists {len(terms):,}. "
                "Use the files of one saved model, unchanged."
            )
        super().__init__(model.eval(), tokenizer, **kwargs)
        self._scorer = Scorer(self.model, self.tokenizer)
        self._last_candidates: WeightCache[Candidates] = WeightCache()

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        # Most options concern several stages, so `__call__` shares them out.
        return checked_options(options), {}, {}

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """Expand one query, or many.

        Args:
            inputs: A text, or a dict with "text" and either "start" and "end" or "seed" and "occurrence".
                Or many of those: a list, a generator, a dataset or one of its columns.
            seed: The seed's words, if the text does not mark them with brackets.
            occurrence: Which match of `seed` is meant, counted from 0.
            top_k: How many terms to return: by default 10, or all the candidates.
            candidates: Rank these phrases only, and leave none out.
            like: More examples of the seed's class.
            unlike: Examples of what is not wanted.
            explain: Give each result "evidence": the words of the sentence that speak for it.
            batch_size: Queries that go through the model together.
            num_workers: Accepted like in other pipelines, and unused: tokenizing is a small part of the work.

        Returns:
            For one query, a list of {"term", "score", "sequence"}, best first. For a sized collection, a list of such
            lists. For a generator or a streamed dataset, an iterator of them.
        """
        options = self._preprocess_params | checked_options(options)
        sizes = (batch_size, self._batch_size, DEFAULT_BATCH_SIZE)
        size = positive("batch_size", next(size for size in sizes if size is not None))
        parse = partial(parse_query, seed=options.get("seed"), occurrence=options.get("occurrence"))
        steering = Steering(options.get("like", ()), options.get("unlike", ()))
        if examples := len(steering.like) + len(steering.unlike):
            size = max(1, min(size, _MAX_STEERED_ROWS // (1 + examples)))
        scoring = {"steering": steering, "candidates": self._candidates(options.get("candidates"))}
        ranking = scoring | {"top_k": options.get("top_k"), "explain": options.get("explain", False)}
        answer = partial(
            self.run_single,
            preprocess_params={"steering": steering},
            forward_params=scoring,
            postprocess_params=ranking,
        )

        is_sized = hasattr(inputs, "__len__")
        if isinstance(inputs, str | bytes | Mapping) or not (is_sized or isinstance(inputs, Iterable)):
            return answer([parse(inputs)])[0]
        if hasattr(inputs, "iterrows"):  # a data frame iterates over its column names
            inputs = inputs.convert_dtypes().to_dict("records")
        results = (result for batch in _batches(inputs, parse, size) for result in answer(batch))
        return list(results) if is_sized else results

    def _candidates(self, phrases: tuple[str, ...] | None) -> Candidates | None:
        if phrases is None:
            return None
        return self._last_candidates.get(self.model.parameters(), lambda: self._scorer.candidates(phrases), phrases)

    def preprocess(self, queries: Sequence[Query], steering: Steering) -> dict[str, Any]:
        self._scorer.check_seeds(queries, steering)
        return {"inputs": self._scorer.encode(steering.rows(queries)), "queries": queries}

    def _forward(self, batch: dict[str, Any], steering: Steering, candidates: Candidates | None) -> dict[str, Any]:
        scores = self._scorer.log_probabilities(batch["inputs"], steering, candidates)
        return {"scores": scores, "queries": batch["queries"]}

    def postprocess(
        self,
        outputs: dict[str, Any],
        steering: Steering,
        candidates: Candidates | None,
        top_k: int | None,
        explain: bool,
    ) -> list[list[Expansion]]:
        queries, scores = outputs["queries"], outputs["scores"]
        if candidates:
            rankings = _rank_candidates(scores, candidates, top_k)
        else:
            rankings = self._rank_terms(scores, queries, steering, top_k or DEFAULT_TOP_K)
        results = []
        for query, ranking in zip(queries, rankings, strict=True):
            rewrite = Rewriter(query, self.tokenizer.lexicon)
            expansions = [
                Expansion(term=term, score=math.exp(score), sequence=rewrite(term.strip()))
                for term, (_, score) in ranking
            ]
            if explain:
                columns = [column for _, (column, _) in ranking]
                evidence = find_evidence(self._scorer, query, columns, steering, candidates)
                for expansion, words in zip(expansions, evidence, strict=True):
                    expansion["evidence"] = words
            results.append(expansions)
        return results

    def _rank_terms(self, scores: Tensor, queries: Sequence[Query], steering: Steering, top_k: int) -> list["_Ranking"]:
        lexicon, examples = self.tokenizer.lexicon, (*steering.like, *steering.unlike)
        return [
            distinct_terms(((lexicon.terms[hit[0]], hit) for hit in row), unwanted_for(query, examples, lexicon), top_k)
            for query, row in zip(queries, ranked_rows(scores, top_k + len(examples)), strict=True)
        ]

    def _save(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Save the model and tokenizer alone. The stock method adds source code and the bundled model's local path."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)


_Ranking = list[tuple[str, tuple[int, float]]]  # phrases, each with its column and log-probability


def _rank_candidates(scores: Tensor, candidates: Candidates, top_k: int | None) -> list[_Ranking]:
    values, places = (
        part[:, :top_k].tolist() for part in scores[:, candidates.columns].sort(descending=True, stable=True)
    )
    return [
        [(candidates.phrases[place], (candidates.columns[place], value)) for place, value in zip(*row, strict=True)]
        for row in zip(places, values, strict=True)
    ]


def _batches(items: Iterable[Any], parse: partial[Query], size: int) -> Iterator[list[Query]]:
    numbered = enumerate(items)
    while chunk := list(islice(numbered, size)):
        batch = []
        for number, item in chunk:
            try:
                batch.append(parse(item))
            except InputError as error:
                # A stream cannot be read again, so answer the items before the bad one.
                yield from [batch] if batch else []
                raise InputError(f"Item {number}: {error}") from None
        yield batch
