"""What a run starts from: its labels, its tokenizer, a model and the encoded lists."""

from pathlib import Path
from typing import NamedTuple

import torch

from case_hf.data.folder import ListRow, Summary, read_sentences, read_split
from case_hf.errors import InputError
from case_hf.lexicon import Lexicon
from case_hf.loading import load_pipeline
from case_hf.modeling import CaseModel
from case_hf.tokenization import CaseTokenizer, word_level_backend
from case_hf.training.adapting import check_options_fit, grow_model, merge_labels, merge_lexicons, rehearsal
from case_hf.training.arguments import TrainingOptions
from case_hf.training.backbone import new_transformer_model, tie_terms_to_spellings
from case_hf.training.batches import Batches, TokenBatches
from case_hf.training.cbow import WordVectors, start_from_vectors, train_cbow
from case_hf.training.corpus import TrainingLists, encode_lists, word_vocabulary
from case_hf.training.labels import Labels, choose_labels
from case_hf.training.read_batches import ReadBatches
from case_hf.training.readings import ReadingStore, like_queries
from case_hf.training.usage import find_hypernyms, find_mass_nouns

MIN_LISTS = 20


class Start(NamedTuple):
    model: CaseModel
    tokenizer: CaseTokenizer
    lists: TrainingLists
    inherited_terms: int  # from the model in --from


def rows_and_labels(data: Path, summary: Summary) -> tuple[list[ListRow], Labels]:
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
            f"The corpus is too small to train on: only {len(labels.terms)} terms are in {summary.min_term_count} "
            "lists or more. Derive again with a lower --min-term-count, or from more text."
        )
    return rows, labels


def _lexicon(rows: list[ListRow], labels: Labels) -> Lexicon:
    return Lexicon(labels.terms, find_hypernyms(rows, labels), find_mass_nouns(rows))


def _new_model(rows: list[ListRow], labels: Labels, options: TrainingOptions) -> tuple[CaseModel, CaseTokenizer]:
    if options.encoder == "transformer":
        model, tokenizer = new_transformer_model(_lexicon(rows, labels), options)
    else:
        context_words, term_words = word_vocabulary(
            rows, labels, options.model_config().context_window, options.min_word_count
        )
        backend = word_level_backend(dict.fromkeys([*context_words, *term_words]))
        tokenizer = CaseTokenizer(_lexicon(rows, labels), tokenizer_object=backend)
        sizes = {"vocab_size": len(tokenizer), "context_vocab_size": len(context_words) + 2}
        model = CaseModel(options.model_config(num_terms=len(labels.terms), **sizes))
    return model, tokenizer


def start_run(data: Path, summary: Summary, options: TrainingOptions, word_vectors: WordVectors | None = None) -> Start:
    old = None if options.start_from is None else load_pipeline(options.start_from, "cpu")
    if old is not None:
        check_options_fit(options, old.model.config)
    rows, labels = rows_and_labels(data, summary)
    if options.without_hypernyms:
        rows = [row.without_cue() for row in rows]
    if old is None:
        model, tokenizer = _new_model(rows, labels, options)
        if options.cbow:
            size = model.config.hidden_size
            vectors = word_vectors or train_cbow(read_sentences(data, "train"), size, options.random_seed)
            start_from_vectors(model, tokenizer, vectors)
    else:
        rows += rehearsal(old, len(rows), options.random_seed)
        labels = merge_labels(old.tokenizer.lexicon, labels, rows)
        lexicon = merge_lexicons(old.tokenizer.lexicon, _lexicon(rows, labels))
        model, tokenizer = grow_model(old.model, old.tokenizer, lexicon, rows, labels, options.links_per_term)
    # Rare terms are seldom sampled, so their biases would take many epochs to sink to where they belong.
    log_counts = torch.tensor(labels.counts).log()
    model.terms.biases.weight.data[:, 0] = (log_counts - log_counts.mean()) * (0.75 if model.has_open_vocabulary else 1)
    if model.has_open_vocabulary:
        rows = list(like_queries(rows, options.random_seed))
    lists = encode_lists(rows, labels, tokenizer, model.config.context_window)
    return Start(model, tokenizer, lists, 0 if old is None else old.model.config.num_terms)


def prepare_batches(start: Start, options: TrainingOptions, readings: Path) -> Batches:
    """With a transformer, this is the long part: it reads every training sentence, or finds it in `readings`."""
    model, tokenizer, lists, inherited_terms = start
    if not model.has_open_vocabulary:
        return TokenBatches(lists, tokenizer, options)
    store = ReadingStore(model.encoder.reader, tokenizer, readings)
    batches = ReadBatches(lists, tokenizer, options, store, model.config.masks_seed)
    tie_terms_to_spellings(model, tokenizer.terms, batches, inherited_terms)
    return batches
