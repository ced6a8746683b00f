"""`case-hf train`"""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.configuration import ATTENTION_CHOICES
from case_hf.training.arguments import DEFAULT_BACKBONE, Gradients, TrainingOptions

_DEFAULT = TrainingOptions()


def train(
    data: Annotated[Path, typer.Option(help="A folder that `case-hf derive` wrote.")],
    output: Annotated[Path, typer.Option(help="A new folder for the model.")],
    encoder: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(ATTENTION_CHOICES)}. By default nbow.")
    ] = None,
    attention: Annotated[
        str | None, typer.Option(help="One of none, attn, dot, concat, trans_dot. By default trans_dot for nbow.")
    ] = None,
    backbone: Annotated[str | None, typer.Option(help=f"The transformer. By default {DEFAULT_BACKBONE}.")] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", help='A model to adapt: a folder, a Hub id, or "bundled".')
    ] = None,
    hidden_size: Annotated[
        int | None, typer.Option(help="Width of the vectors: 100, or 128 with a transformer.")
    ] = None,
    context_window: Annotated[
        int | None, typer.Option(help="Tokens read on each side of the seed: 16, or 12 with a transformer.")
    ] = None,
    min_word_count: Annotated[
        int | None, typer.Option(help="Rarer context words are unknown. By default 2, and 25,000 words at most.")
    ] = None,
    cbow: Annotated[bool, typer.Option("--cbow", help="Start both word tables from CBOW vectors.")] = False,
    augment: Annotated[bool, typer.Option(help="Drop words and vary seeds, as users' queries do.")] = True,
    without_hypernyms: Annotated[
        bool, typer.Option("--without-hypernyms", help="Cut each hypernym and its cue out of the sentence.")
    ] = False,
    epochs: Annotated[int, typer.Option(help="Passes over the training lists.")] = _DEFAULT.epochs,
    batch_size: Annotated[int | None, typer.Option(help="Lists in a step. By default 8 to 1,024, by size.")] = None,
    accumulation: Annotated[int, typer.Option(help="Take each step in this many parts, to save memory.")] = 1,
    learning_rate: Annotated[float, typer.Option(help="Adam's first rate.")] = _DEFAULT.learning_rate,
    decay: Annotated[float, typer.Option(help="The share of the rate that is left after each epoch.")] = _DEFAULT.decay,
    negatives: Annotated[int, typer.Option(help="Terms sampled in each step.")] = _DEFAULT.negatives,
    links_per_term: Annotated[
        int, typer.Option(help="With a transformer: listed pairs to remember, for each term on average.")
    ] = _DEFAULT.links_per_term,
    gradients: Annotated[Gradients, typer.Option(help="Of the tables. Auto is sparse on a CPU, else dense.")] = "auto",
    checkpoint_steps: Annotated[
        int, typer.Option(help="Steps between checkpoints, besides one after each epoch.")
    ] = _DEFAULT.checkpoint_steps,
    readings: Annotated[
        Path | None, typer.Option(help="Keep the transformer's readings of the data here, for other runs to reuse.")
    ] = None,
    quantize: Annotated[bool, typer.Option("--quantize", help="Store the model in 8 bits.")] = False,
    log_with: Annotated[
        list[str] | None, typer.Option(help="A tracker, such as tensorboard or wandb. May be repeated.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --output.")] = False,
    random_seed: Annotated[int, typer.Option(help="The same value gives the same model.")] = _DEFAULT.random_seed,
) -> None:
    """Train a model, and keep the epoch that does best on the validation split."""
    from case_hf.training.loop import train

    options = TrainingOptions(
        encoder=encoder,
        attention=attention,
        backbone=backbone,
        start_from=start_from,
        hidden_size=hidden_size,
        context_window=context_window,
        min_word_count=min_word_count,
        cbow=cbow,
        augment=augment,
        without_hypernyms=without_hypernyms,
        epochs=epochs,
        batch_size=batch_size,
        accumulation=accumulation,
        learning_rate=learning_rate,
        decay=decay,
        negatives=negatives,
        links_per_term=links_per_term,
        gradients=gradients,
        checkpoint_steps=checkpoint_steps,
        quantize=quantize,
        random_seed=random_seed,
    )
    train(data, output, options, resume, readings, log_with or ())
