"""`case-hf distill`"""

from pathlib import Path
from typing import Annotated

import typer

from case_hf.distillation.options import DEFAULT_TEACHERS, DistillationOptions

_DEFAULT = DistillationOptions("bundled")


def distill(
    data: Annotated[Path, typer.Option(help="A folder that `case-hf derive` wrote.")],
    start_from: Annotated[
        str, typer.Option("--from", help='A model with the transformer encoder: a folder, a Hub id, or "bundled".')
    ],
    output: Annotated[Path, typer.Option(help="A new folder for the model.")],
    teacher: Annotated[
        list[str] | None,
        typer.Option(help=f"A BERT or a RoBERTa. May be repeated. By default {' and '.join(DEFAULT_TEACHERS)}."),
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(help="A file of more sentences, one a line. May be repeated.")
    ] = None,
    sentences: Annotated[int, typer.Option(help="The most to take from the training lists.")] = _DEFAULT.sentences,
    epochs: Annotated[int, typer.Option(help="Passes over the sentences.")] = _DEFAULT.epochs,
    batch_size: Annotated[int, typer.Option(help="Sentences in a step.")] = _DEFAULT.batch_size,
    learning_rate: Annotated[float, typer.Option(help="The encoder's highest rate.")] = _DEFAULT.learning_rate,
    checkpoint_steps: Annotated[
        int, typer.Option(help="Steps between checkpoints, besides one after each epoch.")
    ] = _DEFAULT.checkpoint_steps,
    lessons: Annotated[
        Path | None, typer.Option(help="Keep the teachers' answers here, for other runs to reuse.")
    ] = None,
    quantize: Annotated[bool, typer.Option("--quantize", help="Store the model in 8 bits.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --output.")] = False,
    random_seed: Annotated[int, typer.Option(help="The same value gives the same model.")] = _DEFAULT.random_seed,
) -> None:
    """Fine-tune a transformer model's encoder on what larger language models answer."""
    from case_hf.distillation.loop import distill

    options = DistillationOptions(
        start_from=start_from,
        teachers=tuple(teacher or DEFAULT_TEACHERS),
        sentences=sentences,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        checkpoint_steps=checkpoint_steps,
        quantize=quantize,
        random_seed=random_seed,
    )
    distill(data, output, options, text or (), resume, lessons)
