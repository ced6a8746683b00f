"""The paper's baselines from lexical substitution: LS, LSCO and PIC. All rest on fixed CBOW vectors."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from case_hf.data.folder import ListRow
from case_hf.evaluation.evaluator import Example, recall_at_10
from case_hf.evaluation.rankers import ScoreRanker
from case_hf.layers.loss import NO_LABEL, sample_negatives, sampled_softmax_loss
from case_hf.queries import Query
from case_hf.tokenization import WordSplitter
from case_hf.training.arguments import TrainingOptions
from case_hf.training.cbow import WordVectors
from case_hf.training.corpus import MAX_LIST_TERMS, list_pieces
from case_hf.training.labels import Labels

_LAMBDA_1 = 0.5
# PIC has few weights, and they must grow far, so at a network's rate it would be falsely weak.
_PIC_RATE, _PIC_DECAY = 0.03, 0.6
_PIC_START_SCALE = 10.0


class Embedder:
    """Phrases and contexts as means of word vectors. Unknown words are left out."""

    def __init__(self, vectors: WordVectors, terms: Sequence[str]) -> None:
        self.terms, self._vectors, self._split = terms, vectors, WordSplitter()
        self._unit_inputs = functional.normalize(vectors.inputs)
        self.term_inputs, self.term_outputs = self.seeds(terms), self._means(terms, vectors.outputs)

    def _means(self, texts: Sequence[str], table: Tensor) -> Tensor:
        row_of = self._vectors.row_of
        rows = [[row_of[word] for word in self._split(text) if word in row_of] for text in texts]
        offsets = torch.tensor([0, *map(len, rows[:-1])]).cumsum(0)
        return functional.embedding_bag(
            torch.tensor([i for row in rows for i in row], dtype=torch.long), table, offsets
        )

    def seeds(self, phrases: Sequence[str]) -> Tensor:
        """Unit IN vectors."""
        return functional.normalize(self._means(phrases, self._vectors.inputs))

    def contexts(self, queries: Sequence[Query | ListRow]) -> Tensor:
        """The mean of the words' unit IN vectors. Its product with a unit vector is their mean cosine."""
        return self._means([f"{query.left} {query.right}" for query in queries], self._unit_inputs)


class SubstitutionRanker(ScoreRanker):
    """LSCO, the paper's equation 12. With `lambda_2` at 1 it is LS, equation 11."""

    def __init__(self, embedder: Embedder, lambda_2: float = 1) -> None:
        self.terms, self._embedder, self._lambda_2 = embedder.terms, embedder, lambda_2
        self._columns = torch.cat([embedder.term_inputs, functional.normalize(embedder.term_outputs)], dim=1).T

    def scores(self, queries: Sequence[Query]) -> Tensor:
        seeds, weight = self._embedder.seeds([query.seed for query in queries]), self._lambda_2
        for_outputs = weight * (1 - _LAMBDA_1) * self._embedder.contexts(queries) + (1 - weight) * seeds
        return torch.cat([weight * _LAMBDA_1 * seeds, for_outputs], dim=1) @ self._columns


class PicRanker(nn.Module, ScoreRanker):
    """PIC (Roller and Erk, 2016), as `a cos(s_in, t_in) + t_out · (W c + b)`, with `a`, `W` and `b` learned."""

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self.terms, self._embedder = embedder.terms, embedder
        size = embedder.term_inputs.shape[1]
        self.log_scale = nn.Parameter(torch.tensor(_PIC_START_SCALE).log())
        self.weight, self.bias = nn.Parameter(torch.zeros(size, size)), nn.Parameter(torch.zeros(size))
        self._rows = torch.cat([embedder.term_inputs, embedder.term_outputs], dim=1)

    def forward(self, seeds: Tensor, contexts: Tensor) -> Tensor:
        return torch.cat([self.log_scale.exp() * seeds, functional.linear(contexts, self.weight, self.bias)], dim=1)

    def term_vectors(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        return self._rows[term_ids], torch.zeros(len(term_ids))

    def scores(self, queries: Sequence[Query]) -> Tensor:
        embedder = self._embedder
        return self(embedder.seeds([query.seed for query in queries]), embedder.contexts(queries)) @ self._rows.T


def train_pic(
    embedder: Embedder, rows: Sequence[ListRow], labels: Labels, validation: Sequence[Example], options: TrainingOptions
) -> PicRanker:
    """With the networks' loss, samples, batch size and epochs. The best epoch on validation is kept."""
    pieces = [(row, piece) for row in rows for piece in list_pieces(row.terms, labels)]
    contexts = embedder.contexts([row for row, _ in pieces])
    places = [[labels.id_of.get(term, NO_LABEL) for term in piece] for _, piece in pieces]
    members = torch.tensor([ids + [NO_LABEL] * (MAX_LIST_TERMS - len(ids)) for ids in places])
    probabilities = functional.normalize(torch.tensor(labels.counts).double() ** 0.75, p=1, dim=0)
    pic, generator = PicRanker(embedder), torch.Generator().manual_seed(options.random_seed)
    optimizer, epochs = torch.optim.Adam(pic.parameters()), []
    for epoch in range(options.epochs):
        optimizer.param_groups[0]["lr"] = _PIC_RATE * _PIC_DECAY**epoch
        for lists in torch.randperm(len(pieces), generator=generator).split(options.lists_per_step(len(pieces))):
            owners, seats = (members[lists] != NO_LABEL).nonzero(as_tuple=True)
            listed = members[lists[owners]]
            queries = pic(embedder.term_inputs[listed.gather(1, seats[:, None])[:, 0]], contexts[lists[owners]])
            negatives = sample_negatives(probabilities, options.negatives, generator)
            optimizer.zero_grad()
            sampled_softmax_loss(
                queries, listed.scatter(1, seats[:, None], NO_LABEL), negatives, pic.term_vectors
            ).backward()
            optimizer.step()
        epochs.append((recall_at_10(pic, validation), epoch, copy.deepcopy(pic.state_dict())))
    pic.load_state_dict(max(epochs)[2])
    return pic
