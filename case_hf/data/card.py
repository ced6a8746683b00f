"""The dataset card, whose header also tells `load_dataset` where the splits are."""

from pathlib import Path

from huggingface_hub import DatasetCardData

from case_hf.cards import name_list, table
from case_hf.data.folder import Summary


def _counts(heading: str, unit: str, counts: dict[str, int]) -> str:
    return table([heading, unit], [(name, f"{count:,}") for name, count in counts.items()])


def write_dataset_card(folder: Path, summary: Summary) -> None:
    # `load_dataset` refuses a split with no rows.
    files = [{"split": split, "path": f"data/{split}-*.parquet"} for split, rows in summary.lists.items() if rows]
    header = DatasetCardData(
        language="en",
        license=summary.license,
        tags=["case-hf"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    card = f"""---
{header.to_yaml()}
---

# Lists for context-aware semantic expansion

Made by `case-hf derive` from {summary.sentences:,} sentences. Each row is one list of terms in its sentence,
found by rule, so some are wrong. The rows quote their sources, whose licences apply.

{_counts("split", "lists", summary.lists)}

The training split has {summary.distinct_terms:,} distinct terms. The {summary.frequent_terms:,} that are in at least
{summary.min_term_count} of its lists become a model's labels.

{_counts("pattern", "lists", summary.patterns)}

{_counts("dropped", "count", summary.dropped)}

{table(["setting", "value"], [item for item in summary.selection.items() if item[1] is not None])}

## Sources

{name_list(summary.sources)}
"""
    (folder / "README.md").write_text(card, encoding="utf-8")
