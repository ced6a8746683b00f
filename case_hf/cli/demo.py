"""`case-hf demo`"""

import os
from typing import Annotated

import typer

from case_hf.cli.options import ModelOption
from case_hf.extras import require_extra
from case_hf.loading import load_pipeline


def demo(
    model: ModelOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on. By default, this machine only.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 7860.")
    ] = None,
) -> None:
    """Serve a page on which to try a model."""
    require_extra("demo", "gradio")
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    from case_hf.demo import build_demo, launch

    launch(build_demo(load_pipeline(model)), host, port)
