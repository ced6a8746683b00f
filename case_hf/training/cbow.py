"""CBOW word vectors, trained on the training split."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from case_hf.errors import InputError
from case_hf.extras import require_extra
from case_hf.modeling import CaseModel
from case_hf.tokenization import CaseTokenizer, WordSplitter

# gensim's 5 epochs suit a corpus a hundred times the usual size here.
_WORDS_TO_SEE, _MIN_EPOCHS, _MAX_EPOCHS = 30_000_000, 5, 30
_MIN_COUNT = 5


class WordVectors(NamedTuple):
    row_of: dict[str, int]
    inputs: Tensor  # the "IN" vectors
    outputs: Tensor  # the "OUT" vectors


def train_cbow(sentences: Sequence[str], size: int, random_seed: int) -> WordVectors:
    require_extra("study", "gensim")
    from gensim.models import Word2Vec

    words = list(map(WordSplitter(), sentences))
    epochs = min(max(_WORDS_TO_SEE // max(1, sum(map(len, words))), _MIN_EPOCHS), _MAX_EPOCHS)
    # One worker, since more give another result each time.
    model = Word2Vec(vector_size=size, min_count=_MIN_COUNT, sg=0, workers=1, seed=random_seed)
    model.build_vocab(words)
    if not len(model.wv):
        raise InputError(f"The corpus is too small for CBOW: no word occurs {_MIN_COUNT} times. Derive from more text.")
    model.train(words, total_examples=len(words), epochs=epochs)
    return WordVectors(model.wv.key_to_index, torch.from_numpy(model.wv.vectors), torch.from_numpy(model.syn1neg))


@torch.no_grad()
def start_from_vectors(model: CaseModel, tokenizer: CaseTokenizer, vectors: WordVectors) -> None:
    """Copy the vectors into the seed table and the context table. Other words keep their random start."""
    # At CBOW's own lengths, dot products saturate the attention's softmax, and training never recovers.
    scaled = vectors.inputs / vectors.inputs.norm(dim=1).mean()
    shared = [(i, vectors.row_of[word]) for word, i in tokenizer.get_vocab().items() if word in vectors.row_of]
    ids, rows = torch.tensor(shared, dtype=torch.long).view(-1, 2).T
    for name in ("seed_words", "context_words"):
        if (table := getattr(model.encoder, name, None)) is not None:
            fits = ids < table.num_embeddings
            table.weight[ids[fits]] = scaled[rows[fits]]
