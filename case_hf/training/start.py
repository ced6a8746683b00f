"""What a run starts from: its labels, its tokenizer, a new model and the encoded lists."""

from pathlib import Path

import torch

from case_hf.data.folder import Summary, read_split
from case_hf.errors import InputError
from case_hf.modeling import CaseModel
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import TrainingOptions
from case_hf.training.corpus import TrainingLists, build_word_tokenizer, encode_lists
from case_hf.training.labels import choose_labels
from case_hf.training.optimizers import start_from_frequencies

MIN_LISTS = 20


def start_run(data: Path, summary: Summary, options: TrainingOptions) -> tuple[CaseModel, CaseTokenizer, TrainingLists]:
    rows = list(read_split(data, "train"))
    if len(rows) < MIN_LISTS or not summary.lists["validation"]:
        raise InputError(
            f"The corpus is too small to train on: {data} has {len(rows)} training and {summary.lists['validation']} "
            f"validation lists. Derive from more text: at least {MIN_LISTS} training lists are needed, and "
            "thousands for a useful model."
        )
    opens_sentence = [not any(map(str.isalnum, row.left)) for row in rows]
    labels = choose_labels([row.terms for row in rows], opens_sentence, summary.min_term_count)
    if len(labels.terms) < 3:
        raise InputError(
            f"The corpus is too small to train on: only {len(labels.terms)} terms are in {summary.min_term_count} lists "
            "or more. Derive again with a lower --min-term-count, or from more text."
        )
    window = options.model_config().context_window
    tokenizer, context_words = build_word_tokenizer(rows, labels, window)
    config = options.model_config(vocab_size=len(tokenizer), context_vocab_size=context_words, num_terms=len(labels.terms))
    model = CaseModel(config)
    start_from_frequencies(model, torch.tensor(labels.counts))
    return model, tokenizer, encode_lists(rows, labels, tokenizer, window)
