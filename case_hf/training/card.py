"""The card of a trained model, filled from its run."""

from collections.abc import Mapping

from huggingface_hub import EvalResult, ModelCardData

from case_hf.cards import code, name_list, table
from case_hf.configuration import CaseConfig
from case_hf.data.folder import Summary
from case_hf.training.checkpoints import Progress


def model_card(config: CaseConfig, data: Summary, settings: Mapping[str, object], progress: Progress) -> str:
    recall = round(progress.linked_recall or progress.epochs[progress.best_epoch - 1]["recall@10"], 2)
    linked = f" With its links, validation Recall@10 is {recall:.2f}." if progress.linked_recall else ""
    result = EvalResult(
        "context-expansion", "case-hf-lists", "derived lists", "recall_at_10", recall, dataset_split="validation"
    )
    header = ModelCardData(
        language="en",
        license=data.license,
        library_name="transformers",
        tags=["case-hf", "context-expansion"],
        model_name=f"case-{config.context_encoder}",
        eval_results=[result],
    )
    start, teachers = settings["start_from"], settings.get("teachers")
    origins = [
        f"It holds the encoder `{config.backbone_name}`, whose licence applies too." if config.backbone_name else "",
        f"It was adapted from `{start}`, whose data and licence apply too." if start else "",
        f"It learned from `{teachers}`, whose biases it shares." if teachers else "",
    ]
    licence = f"Their sources are under {code(data.license)}:" if data.license else "The sources' licences apply:"
    epochs = [(i, f"{epoch['loss']:.3f}", f"{epoch['recall@10']:.2f}") for i, epoch in enumerate(progress.epochs, 1)]
    return f"""---
{header.to_yaml()}
---

# A context-expansion model

Given a seed term in a sentence, it ranks {config.num_terms:,} terms by how well they would fit there.
{" ".join(filter(None, origins))}

```python
import case_hf
from transformers import pipeline

expand = pipeline("context-expansion", model="this folder, or its Hub id")
expand("A sentence with its [seed] in brackets.")
```

## Data

{data.lists["train"]:,} training lists, found by `case-hf derive`. A term is ranked if it is in {data.min_term_count} or
more of them. {licence}

{name_list(data.sources)}

## Training

These are the weights of epoch {progress.best_epoch}.{linked}

{table(["epoch", "loss", "validation Recall@10"], epochs)}

{table(["setting", "value"], [(name, value) for name, value in settings.items() if value is not None])}

## Limits and bias

It suggests terms that its sources list together, not synonyms or facts, and it repeats their stereotypes. Its term list
and vocabulary are words from those sources, names included.
"""
