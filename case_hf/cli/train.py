"""`case-hf train`"""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.configuration import ATTENTION_CHOICES
from case_hf.training.arguments import TrainingOptions

_DEFAULT = TrainingOptions()


def train(
    data: Annotated[Path, typer.Option(help="A folder that `case-hf derive` wrote.")],
    output: Annotated[Path, typer.Option(help="A new folder for the model.")],
    encoder: Annotated[str, typer.Option(help=f"One of: {', '.join(ATTENTION_CHOICES)}.")] = _DEFAULT.encoder,
    attention: Annotated[str | None, typer.Option(help="For nbow: trans_dot (the default) or none.")] = None,
    hidden_size: Annotated[int, typer.Option(help="Width of the word vectors.")] = _DEFAULT.hidden_size,
    epochs: Annotated[int, typer.Option(help="Passes over the training lists.")] = _DEFAULT.epochs,
    batch_size: Annotated[int | None, typer.Option(help="Lists in a step. By default 8 to 1,024, by size.")] = None,
    learning_rate: Annotated[float, typer.Option(help="Adam's first rate.")] = _DEFAULT.learning_rate,
    negatives: Annotated[int, typer.Option(help="Terms sampled in each step.")] = _DEFAULT.negatives,
    checkpoint_steps: Annotated[
        int, typer.Option(help="Steps between checkpoints, besides one after each epoch.")
    ] = _DEFAULT.checkpoint_steps,
    quantize: Annotated[bool, typer.Option("--quantize", help="Store the model in 8 bits.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --output.")] = False,
    random_seed: Annotated[int, typer.Option(help="The same value gives the same model.")] = _DEFAULT.random_seed,
) -> None:
    """Train a model, and keep the epoch that does best on the validation split."""
    from case_hf.training.loop import train

    options = TrainingOptions(
        encoder=encoder,
        attention=attention,
        hidden_size=hidden_size,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        negatives=negatives,
        checkpoint_steps=checkpoint_steps,
        quantize=quantize,
        random_seed=random_seed,
    )
    train(data, output, options, resume)
