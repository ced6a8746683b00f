"""The `case-hf` command. Each command imports its machinery only when it runs."""

import io
import logging
import os
import sys

import typer
from tqdm.contrib.logging import logging_redirect_tqdm
from transformers.utils import logging as transformers_logging

from case_hf.cli.demo import demo
from case_hf.cli.derive import derive
from case_hf.cli.distill import distill
from case_hf.cli.evaluate import evaluate
from case_hf.cli.expand import expand
from case_hf.cli.grow import grow
from case_hf.cli.push import push
from case_hf.cli.study import study
from case_hf.cli.terminal import printable
from case_hf.cli.thesaurus import thesaurus
from case_hf.cli.train import train
from case_hf.errors import InputError

app = typer.Typer(
    help="Find the terms that fit where a seed term stands in a sentence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # examples have brackets
)
for command in (expand, grow, demo, derive, train, distill, evaluate, push, study):
    app.command(no_args_is_help=command not in (expand, demo))(command)
app.add_typer(thesaurus, name="thesaurus")


def main(arguments: list[str] | None = None) -> None:
    logger = logging.getLogger("case_hf")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler := logging.StreamHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # like the input, whatever the locale
    transformers_logging.disable_progress_bar()
    try:
        with logging_redirect_tqdm([logger]):
            app(arguments, prog_name="case-hf")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
