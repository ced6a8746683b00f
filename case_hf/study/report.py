"""Write the paper's tables and its Figure 3 from the result files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from case_hf.cards import code, table
from case_hf.data.folder import ListRow, Summary, read_split
from case_hf.data.splits import SPLITS
from case_hf.evaluation.metrics import CUTOFFS, METRICS
from case_hf.evaluation.outcomes import Outcomes, estimate
from case_hf.study.plan import TABLES, Preset, deviations, repeats_of
from case_hf.study.results import Results
from case_hf.terms import term_key
from case_hf.tokenization import WordSplitter

_LEFT, _CUE = "Young barley grass is high in ", " and other phyto-nutrients"
# The paper's running example, with its seed first.
CASE_STUDY = ListRow(
    _LEFT,
    ["amino acid", "vitamin", "antioxidant", "enzyme", "mineral", "chlorophyll"],
    f"{_CUE}.",
    (len(_LEFT), len(_LEFT + _CUE)),
)
# Each claim of the paper, as rows that it puts above others.
_CLAIMS = {
    "CASE > PIC > LSCO > LS": [("NBOW", "PIC"), ("PIC", "LSCO"), ("LSCO", "LS")],
    "Context helps": [("NBOW", "No encoder")],
    "NBOW is the best encoder": [("NBOW", row) for row in TABLES[3].rows[1:8]],
    "Attention helps": [("NBOW+ATTN", "NBOW"), ("LSTM+ATTN", "LSTM")],
    "TRANS-DOT is the best scorer": [("NBOW+TRANS-DOT", row) for row in TABLES[4].rows[2:6]],
    "DOT hurts": [("NBOW", "NBOW+DOT")],
    "Hypernyms help, a little": [(row, f"{row}, no hypernyms") for row in ("NBOW", "NBOW+TRANS-DOT")],
    "(Not in the paper) CASE > counts": [("NBOW", "Counts"), ("NBOW+TRANS-DOT", "Counts")],
}

Runs = dict[str, list[Outcomes]]  # by row, one for each random seed


def _recalls(runs: Sequence[Outcomes]) -> np.ndarray:
    return np.mean([run.values() for run in runs], axis=0)


def _difference(runs: Runs, row: str, other: str) -> list[str]:
    if row == other:
        return ["", ""]
    mean, margin, p_value = estimate(_recalls(runs[row]) - _recalls(runs[other]), runs[row][0].sentences)
    return [f"{mean:+.2f} ± {margin:.2f}", "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"]


def _scores(runs: Runs, rows: Sequence[str], reference: str) -> str:
    lines = []
    for row in rows:
        means = [run.means() for run in runs[row]]
        mean, margin, _ = estimate(_recalls(runs[row]), runs[row][0].sentences)
        recalls = [figures["recall@10"] for figures in means]
        spread = f"{min(recalls):.2f} to {max(recalls):.2f}" if len(recalls) > 1 else ""
        others = [f"{np.mean([figures[f'{name}@10'] for figures in means]):.2f}" for name in list(METRICS)[1:]]
        lines.append([row, f"{mean:.2f} ± {margin:.2f}", spread, *others, *_difference(runs, row, reference)])
    header = ["at 10", "Recall", "over random seeds", *list(METRICS.values())[1:], f"Recall − {reference}'s", "p"]
    return table(header, lines)


def _other_cutoffs(runs: Runs, rows: Sequence[str]) -> str:
    columns = {f"{name}@{k}": f"{title}@{k}" for name, title in METRICS.items() for k in CUTOFFS if k != 10}
    means = {row: [run.means() for run in runs[row]] for row in rows}
    lines = [[row, *(f"{np.mean([figures[key] for figures in means[row]]):.2f}" for key in columns)] for row in rows]
    return table(["", *columns.values()], lines)


def _dataset(data: Path, summary: Summary, min_word_count: int) -> str:
    split_words, words, training_words = WordSplitter(), Counter[str](), Counter[str]()
    terms, listed = set[str](), 0
    for split in SPLITS:
        for row in read_split(data, split):
            words.update(split_words(f"{row.left} {row.right}"))
            terms.update(map(term_key, row.terms))
            listed += len(row.terms)
        training_words = words.copy() if split == "train" else training_words
    lists = sum(summary.lists.values())
    figures = {
        "lists": lists,
        **{f"{split} lists": count for split, count in summary.lists.items()},
        "context words a list": round(words.total() / lists, 2),
        "terms a list": round(listed / lists, 2),
        "distinct terms": len(terms),
        "labels": summary.frequent_terms,
        "distinct context words": len(words),
        f"those seen {min_word_count} times in training": sum(n >= min_word_count for n in training_words.values()),
    }
    return table(["", "count"], [(name, f"{value:,}") for name, value in figures.items()])


def _case_study(results: Results) -> str:
    gold = set(map(term_key, CASE_STUDY.terms))
    rows = [
        (row, ", ".join(f"**{code(term)}**" if term_key(term) in gold else code(term) for term in terms))
        for row in TABLES[5].rows
        for terms in [results.load(row).notes["case study"]]
    ]
    return f"{_LEFT}[{CASE_STUDY.terms[0]}]{_CUE}. The paper's gold terms are bold.\n\n{table(['', 'top ten'], rows)}"


def _figure_3(results: Results, path: Path) -> str:
    notes = results.load("LSCO").notes
    axes = Figure(figsize=(4.5, 3), layout="constrained").subplots()
    axes.plot(notes["lambdas"], notes["recalls"], marker="o", label="LSCO")
    axes.axhline(notes["recalls"][-1], color="gray", linestyle="--", label="LS")
    axes.set(xlabel="λ2", ylabel="validation Recall@10")
    axes.legend()
    axes.figure.savefig(path, dpi=110)  # type: ignore[union-attr]
    return f"## Figure 3: Tuning LSCO\n\n![Recall by λ2]({path.name})\n\nThe best λ2 is {notes['λ2']}."


def _beside_bert(runs: Runs, bert: Outcomes) -> str:
    chosen = np.isin(runs["NBOW"][0].sentences, bert.sentences)
    sample = {row: [run.among(chosen) for run in runs[row]] for row in ("NBOW", "Counts")} | {"BERT": [bert]}
    return f"On {len(bert.hits):,} queries, with BERT kept to the labels:\n\n{_scores(sample, list(sample), 'NBOW')}"


def _sections(output: Path, results: Results, preset: Preset, data: Path) -> Iterator[str]:
    rows = {row: repeats_of(row, preset) for entry in TABLES.values() for row in entry.rows}
    done = {row: repeats for row, repeats in rows.items() if all(results.has(row, repeat) for repeat in repeats)}
    runs = {row: [results.load(row, repeat).outcomes for repeat in repeats] for row, repeats in done.items()}
    summary = Summary.load(data)
    yield "# The CASE study"
    yield "Figures are in percent, on the test split, with 95% intervals. Tests are paired by sentence."
    yield "## Deviations from the paper\n\n" + "\n".join(f"- {line}" for line in deviations(preset, summary))
    for number, (title, names, reference) in TABLES.items():
        if not set(names) <= runs.keys():
            continue
        yield f"## Table {number}: {title}"
        if number == 1:
            yield _dataset(data, summary, preset.training.min_word_count or 1)
        else:
            yield _case_study(results) if number == 5 else _scores(runs, names, reference)
        if number == 2:
            yield from [_beside_bert(runs, results.load("BERT").outcomes)] if results.has("BERT") else []
            yield _figure_3(results, output / "figure-3.png")
        if number == 4:
            yield _other_cutoffs(runs, names)
    tests = [
        (claim, f"{row} − {other}", *_difference(runs, row, other))
        for claim, pairs in _CLAIMS.items()
        for row, other in pairs
        if {row, other} <= runs.keys()
    ]
    yield from [f"## The paper's claims\n\n{table(['claim', 'rows', 'Recall@10', 'p'], tests)}"] if tests else []


def write_report(output: Path, results: Results, preset: Preset, data: Path) -> str:
    """Write tables.md, with every table whose runs are done."""
    report = "\n\n".join(_sections(output, results, preset, data)) + "\n"
    (output / "tables.md").write_text(report, encoding="utf-8")
    return report
