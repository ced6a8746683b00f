"""The paper's encoders that read the context's words in order: recurrent and convolutional networks."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from case_hf.configuration import CaseConfig
from case_hf.layers.attention import SCORERS, attend
from case_hf.layers.encoders import Context, ContextEncoder

_CELLS = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}
_ROWS_AT_ONCE = 128
_KERNEL, _POSITION_SIZE = 3, 10


def _take(vectors: Tensor, positions: Tensor) -> Tensor:
    """`vectors[row, positions[row, i]]`, with a negative position read as the first."""
    return vectors.gather(1, positions.clamp(min=0)[..., None].expand(-1, -1, vectors.shape[2]))


def _reversed(vectors: Tensor, lengths: Tensor) -> Tensor:
    """Each row's real words in the other order, still ahead of its padding."""
    return _take(vectors, lengths[:, None] - 1 - torch.arange(vectors.shape[1], device=lengths.device))


def _after(states: Tensor, steps: Tensor) -> Tensor:
    """`(rows, 1, size)`: each row's state after this many steps, which is zero after none."""
    return _take(states, steps[:, None] - 1) * (steps > 0)[:, None, None]


class OrderedEncoder(ContextEncoder):
    def read(self, seeds: Tensor, context: Context) -> Tensor:
        """Read rows of like length together: padding would otherwise be most of the work."""
        lengths, order = context.is_word.sum(1).sort(stable=True)
        words, parts = self.context_words(context.ids[order]), []
        for rows, vectors, sizes in zip(*(part.split(_ROWS_AT_ONCE) for part in (order, words, lengths)), strict=True):
            width = max(int(sizes[-1]), 1)
            parts.append(
                self.summarise(seeds[rows], vectors[:, :width], context.is_word[rows, :width], context.gaps[rows])
            )
        return torch.cat(parts).index_select(0, order.argsort())

    @abstractmethod
    def summarise(self, seeds: Tensor, words: Tensor, is_word: Tensor, gaps: Tensor) -> Tensor:
        """Like `read`, from word vectors `(rows, words, size)`."""


class RecurrentEncoder(OrderedEncoder):
    """The last state, or with attention a weighted sum of all the states: equations 2 and 3."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        # Two directions share the width, so that every encoder's context vector has the same.
        backward_size = 0 if config.context_encoder in _CELLS else size // 2
        self.forwards = _CELLS.get(config.context_encoder, nn.LSTM)(size, size - backward_size, batch_first=True)
        self.backwards = nn.LSTM(size, backward_size, batch_first=True) if backward_size else None
        self.scorer = None if config.attention == "none" else SCORERS[config.attention](size)

    def summarise(self, seeds: Tensor, words: Tensor, is_word: Tensor, gaps: Tensor) -> Tensor:
        lengths = is_word.sum(1)
        states = [self.forwards(words)[0]]
        if self.backwards is not None:
            states.append(self.backwards(_reversed(words, lengths))[0])
        if self.scorer is None:
            steps = self.steps_to_summary(lengths, gaps)
            return torch.cat([_after(part, steps[direction]) for direction, part in enumerate(states)], dim=2)
        by_word = torch.cat([states[0], *(_reversed(part, lengths) for part in states[1:])], dim=2)
        return attend(self.scorer(seeds=seeds, keys=self.scorer.keys(by_word)), by_word, is_word)

    def steps_to_summary(self, lengths: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """How many words each direction has read when its state is taken."""
        return lengths, lengths


class Context2VecEncoder(RecurrentEncoder):
    """One LSTM reads up to the seed from the left, and another from the right."""

    def steps_to_summary(self, lengths: Tensor, gaps: Tensor) -> tuple[Tensor, Tensor]:
        return gaps, lengths - gaps


class ConvolutionalEncoder(OrderedEncoder):
    """The maximum of each filter over the context. With position features, a word has its distance from the seed."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.reach = config.context_window
        has_positions = config.context_encoder == "cnn_pf"
        self.positions = nn.Embedding(2 * self.reach + 1, _POSITION_SIZE) if has_positions else None
        channels = config.hidden_size + _POSITION_SIZE * has_positions
        self.filters = nn.Conv1d(channels, config.hidden_size, _KERNEL, padding=_KERNEL // 2)

    def summarise(self, seeds: Tensor, words: Tensor, is_word: Tensor, gaps: Tensor) -> Tensor:
        if self.positions is not None:
            distances = torch.arange(words.shape[1], device=gaps.device) - gaps[:, None]
            words = torch.cat([words, self.positions(distances.clamp(-self.reach, self.reach) + self.reach)], dim=2)
        features = functional.relu(self.filters((words * is_word[..., None]).mT))
        return (features * is_word[:, None]).max(2).values[:, None]
