"""The study's settings, its runs and the tables that they go into."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from case_hf.data.folder import Summary
from case_hf.data.selection import PAPER_SELECTION, Selection
from case_hf.evaluation.bert_prompt import BERT
from case_hf.training.arguments import TrainingOptions, flag


@dataclass(frozen=True)
class Preset:
    selection: Selection  # for a study that starts from text
    training: TrainingOptions  # the budget of every model
    repeats: int  # random seeds for the NBOW rows, which lie close together
    bert_queries: int
    bert: str = BERT


_AS_IN_THE_PAPER: dict[str, Any] = {"cbow": True, "augment": False, "context_window": 50, "min_word_count": 5}
PRESETS = {
    # The paper's 128 samples are 37 lists, at its 3.46 terms a list. It names no rate, so this is Adam's usual one.
    "paper": Preset(
        PAPER_SELECTION,
        TrainingOptions(hidden_size=100, epochs=10, batch_size=37, learning_rate=0.001, decay=1, **_AS_IN_THE_PAPER),
        repeats=3,
        bert_queries=1000,
    ),
    "quick": Preset(
        Selection(min_precision=0, test_share=0.2),
        TrainingOptions(hidden_size=16, epochs=1, batch_size=64, validation_queries=500, **_AS_IN_THE_PAPER),
        repeats=2,
        bert_queries=0,
    ),
}


class Network(NamedTuple):
    encoder: str
    attention: str = "none"
    without_hypernyms: bool = False

    def options(self, preset: Preset, repeat: int) -> TrainingOptions:
        return replace(preset.training, **self._asdict(), random_seed=preset.training.random_seed + repeat)


NETWORKS = {
    "No encoder": Network("none"),
    **{name: Network(name.lower().replace("+", "_")) for name in ("RNN", "GRU", "LSTM", "BiLSTM", "CNN", "CNN+PF")},
    "context2vec": Network("context2vec"),
    "LSTM+ATTN": Network("lstm", "attn"),
    "NBOW": Network("nbow"),
    **{
        f"NBOW+{name}": Network("nbow", name.lower().replace("-", "_"))
        for name in ("ATTN", "DOT", "CONCAT", "TRANS-DOT")
    },
    "NBOW, no hypernyms": Network("nbow", "none", True),
    "NBOW+TRANS-DOT, no hypernyms": Network("nbow", "trans_dot", True),
}
_REPEATED = ("NBOW", "NBOW+ATTN", "NBOW+DOT", "NBOW+CONCAT", "NBOW+TRANS-DOT")
_HYPERNYM_ROWS = ("NBOW", "NBOW+TRANS-DOT", "NBOW, no hypernyms", "NBOW+TRANS-DOT, no hypernyms")


class Table(NamedTuple):
    title: str
    rows: tuple[str, ...]
    reference: str = "NBOW"  # the row that the others are tested against


TABLES = {
    1: Table("The dataset", ()),
    2: Table("Baselines", ("Frequency", "LS", "LSCO", "PIC", "NBOW", "Counts")),
    3: Table("Context encoders", (*list(NETWORKS)[:8], "NBOW", "Counts")),
    4: Table("Attention scorers", ("LSTM", "LSTM+ATTN", *_REPEATED, "Counts")),
    5: Table("A case study", (*_HYPERNYM_ROWS, "Counts")),
    6: Table("Without hypernyms", (*_HYPERNYM_ROWS, "Counts")),
}


def repeats_of(row: str, preset: Preset) -> range:
    return range(preset.repeats if row in _REPEATED else 1)


def deviations(preset: Preset, data: Summary) -> Iterator[str]:
    """Every way in which a study is known to differ from the paper."""
    paper = PRESETS["paper"]
    yield f"The lists come from {len(data.sources):,} source files: {sum(data.lists.values()):,}, against 1,847,717."
    for ours, theirs in ((data.selection, asdict(paper.selection)), (asdict(preset.training), asdict(paper.training))):
        for name, value in theirs.items():
            if ours.get(name) != value and name not in ("random_seed", "validation_queries"):
                yield f"`{flag(name)}` is {ours.get(name)}, not {value}."
    yield "Near-copies are removed. A further 5% of the data is held out, to choose each model's epoch and λ2."
    yield "A batch holds whole lists, and shares its negatives. Adam moves only the table rows that a step used."
    yield "CBOW vectors are scaled to a mean length of 1, and term biases start at the log of their counts."
    yield "Every word of a term has a seed vector, however rare."
    yield "Lists of over 12 terms are trained on in pieces. A context is 50 words on each side, not 100 in all."
    yield "The paper does not give the form of PIC, the CNN's width (here 3), CBOW's settings or Adam's rate."
