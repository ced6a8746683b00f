"""Rerun the experiments of the indirect-dependency paper: its Figures 1 and 4, and its Table 1."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from matplotlib.figure import Figure

from case_hf.cards import code, table
from case_hf.data.sources import source_name
from case_hf.errors import InputError
from case_hf.outputs import claim_folder
from case_hf.thesaurus.building import DEFAULT_CONTEXTS, DEFAULT_MIN_COUNT, ThesaurusBuilder
from case_hf.thesaurus.lookup import Thesaurus
from case_hf.thesaurus.measures import Benchmark, Measures
from case_hf.thesaurus.parsing import ParseOptions, read_treebank
from case_hf.thesaurus.references import References
from case_hf.thesaurus.trees import Treebank

FIGURES = {
    1: ("sent", "dep1", "prox", "sent+dep1", "sent+prox", "prox+dep1", "sent+prox+dep1"),
    4: ("prox", "dep1", "dep2", "dep12", "dep123"),
}
_WEIGHTINGS = {"tfidf": "tf·idf", "ppmi": "PPMI"}
# The paper's t_f is 15 for its corpus of 3.5 million words, and 5 for those of 1.4 million and fewer.
_LARGE_CORPUS, _LARGE_MIN_COUNT = 3_000_000, 15

Scores = dict[tuple[str, str], Measures]  # by contexts and weighting

logger = logging.getLogger(__name__)


def _word2vec(bank: Treebank, nouns: Sequence[str], benchmark: Benchmark) -> Measures:
    """Skip-gram on the same lemmas, ranking the same nouns. One worker gives the same result each time."""
    lemmas = np.array(bank.lemmas, dtype=object)[bank.lemma[bank.is_word]]
    sentences = [part.tolist() for part in np.split(lemmas, np.flatnonzero(np.diff(bank.sentence[bank.is_word])) + 1)]
    vectors = Word2Vec(sentences, sg=1, vector_size=100, window=2, epochs=15, workers=1).wv
    words = [noun.lower() for noun in nouns if noun.lower() in vectors]
    matrix = np.array([vectors.get_vector(word, norm=True) for word in words])
    # Shifted, because a similarity of zero or less counts as not found.
    return benchmark.measure(words, lambda row: 1 + matrix @ matrix[row])


def _plot(corpora: dict[str, Scores], kinds: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(1 + 4 * len(corpora), 5), layout="constrained")
    panels = figure.subplots(2, len(corpora), sharex=True, squeeze=False)
    for column, (name, scores) in zip(panels.T, corpora.items(), strict=True):
        for offset, (weighting, label) in zip((-0.2, 0.2), _WEIGHTINGS.items(), strict=True):
            places, measures = np.arange(len(kinds)) + offset, [scores[kind, weighting] for kind in kinds]
            column[0].bar(places, [measure.average_precision for measure in measures], 0.4, label=label)
            column[1].bar(places, [measure.correlation or 0 for measure in measures], 0.4)
        column[0].set_title(name, parse_math=False)
        column[1].set_xticks(range(len(kinds)), kinds, rotation=30, ha="right")
    panels[0, 0].set_ylabel("average precision (%)")
    panels[1, 0].set_ylabel("correlation")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    figure.savefig(path, dpi=90)


def _cells(measures: Measures) -> list[str]:
    return [f"{measures.average_precision:.2f}", "" if measures.correlation is None else f"{measures.correlation:.3f}"]


def _table_1(thesauri: dict[str, Thesaurus], word: str) -> str:
    rows = [
        (kind, ", ".join(f"{code(hit['term'])} {hit['score']:.3f}" for hit in thesaurus.query(word)))
        for kind, thesaurus in thesauri.items()
        if thesaurus.find(word) is not None
    ]
    return table(["Table 1", f"nearest to {code(word)}"], rows) if rows else f"The corpus lacks {code(word)}."


def _study_corpus(
    bank: Treebank, references: References, queries: Sequence[str], word: str, min_count: int | None, scores: Scores
) -> Iterator[str]:
    """Fill `scores`, and yield the report's paragraphs."""
    builder, size = ThesaurusBuilder(bank), int(bank.is_word.sum())
    min_count = min_count or (_LARGE_MIN_COUNT if size >= _LARGE_CORPUS else DEFAULT_MIN_COUNT)
    default = builder.build()
    benchmark = Benchmark(references, default.words, queries)
    rows, examples = [], {}
    for kind in dict.fromkeys(kind for kinds in FIGURES.values() for kind in kinds):
        logger.info("Measuring %s.", kind)
        for weighting, label in _WEIGHTINGS.items():
            thesaurus = builder.build(kind, weighting, min_count)
            scores[kind, weighting] = benchmark.measure(thesaurus.words, thesaurus.similarities)
            if kind == DEFAULT_CONTEXTS or (kind, weighting) == ("dep1", "tfidf"):
                examples[f"{kind}, {label}"] = thesaurus
        sizes = len(thesaurus.words), len(thesaurus.entries.contexts), thesaurus.entries.settings["co_occurrences"]
        rows.append(
            [kind, *(cell for name in _WEIGHTINGS for cell in _cells(scores[kind, name])), *map("{:,}".format, sizes)]
        )
    yield f"{size:,} words, {len(benchmark.gold):,} query nouns, and a threshold of {min_count}."
    header = [f"{label} {measure}" for label in _WEIGHTINGS.values() for measure in ("AP", "CC")]
    yield table(["contexts", *header, "nouns", "distinct contexts", "distinct co-occurrences"], rows)
    logger.info("Training word2vec.")
    peers = {"default settings": benchmark.measure(default.words, default.similarities)}
    peers["word2vec"] = _word2vec(bank, default.words, benchmark)
    yield table(["", "AP", "CC"], [(name, *_cells(measures)) for name, measures in peers.items()])
    yield _table_1(examples, word)


def run_study(
    corpora: Sequence[str],
    output: Path,
    references: References,
    queries: Sequence[str],
    word: str,
    options: ParseOptions,
    min_count: int | None = None,
) -> str:
    """Each source is one corpus, whose parse is kept in `output` for the next run. Returns the saved report."""
    names = [source_name(Path(corpus).resolve() if Path(corpus).exists() else corpus) for corpus in corpora]
    if len(set(names)) < len(names):
        raise InputError("Two corpora have the same name. Rename one.")
    stamps = [
        [file.stat().st_size for file in (Path(c), *sorted(Path(c).rglob("*"))) if file.is_file()] for c in corpora
    ]
    scores: dict[str, Scores] = {name: {} for name in names}
    paragraphs = [
        "# Indirect dependency",
        "AP is 11-point average precision, in percent. CC is correlation with WordNet.",
    ]
    settings = {
        "corpora": names,
        "file_sizes": stamps,
        "parser": Path(options.parser).name,
        "reading": repr(options.reading),
    }
    with claim_folder(output, "study.json", settings):
        for number, (name, corpus) in enumerate(zip(names, corpora, strict=True), 1):
            parse = output / f"corpus-{number}.conllu.gz"
            bank = read_treebank([parse]) if parse.exists() else read_treebank([corpus], options, parse)
            paragraphs += [f"## {code(name)}", *_study_corpus(bank, references, queries, word, min_count, scores[name])]
    for number, kinds in FIGURES.items():
        _plot(scores, kinds, output / f"figure-{number}.png")
        paragraphs += [f"## Figure {number}", f"![Both measures for {', '.join(kinds)}](figure-{number}.png)"]
    (output / "tables.md").write_text(report := "\n\n".join(paragraphs) + "\n", encoding="utf-8")
    return report
