"""The demo page."""

import re
from html import escape

import gradio as gr

from case_hf.errors import InputError
from case_hf.pipeline import ContextExpansionPipeline, Expansion

_MAX_CHARS = 2000
_EXAMPLES = [
    ["She sliced an [apple] into the salad.", "Shares of [Apple] fell after the earnings call."],
    ["The backend is written in [Java].", "We spent two weeks hiking volcanoes on [Java]."],
    ["Young barley grass is high in [amino acid].", ""],
]
_STYLE = """<style>
.case-results, .case-results :is(tr, td) { border: 0; }
.case-results { width: 100%; }
.case-results td { padding: .3em .4em; border-bottom: 1px solid #8883; vertical-align: top; }
.case-results meter { width: 5em; }
.case-results mark { color: inherit; border-radius: .2em; }
</style>"""


def _highlighted(expansion: Expansion) -> str:
    """The rewritten sentence, with each word shaded by its weight in the evidence."""
    weights = {item["word"]: item["weight"] for item in reversed(expansion["evidence"])}
    if not weights:
        return escape(expansion["sequence"])
    words = "|".join(map(re.escape, sorted(weights, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({words})(?!\w)", expansion["sequence"])
    shown = list(map(escape, pieces))
    for i in range(1, len(pieces), 2):
        share = f"{weights[pieces[i]]:.0%}"
        shown[i] = f'<mark style="background: rgb(255 180 0 / {share})" title="{share}">{shown[i]}</mark>'
    return "".join(shown)


def render(expand: ContextExpansionPipeline, text: str) -> str:
    """The answer to one sentence, as HTML in which all of the user's and the model's text is escaped."""
    try:
        if len(text) > _MAX_CHARS:
            raise InputError(f"This page takes up to {_MAX_CHARS:,} characters.")
        expansions = expand(text, explain=True)
    except InputError as error:
        return f'<p role="alert">{escape(str(error))}</p>'
    best = max((expansion["score"] for expansion in expansions), default=1)
    rows = (
        f"<tr><td><b>{escape(expansion['term'])}</b></td>"
        f'<td style="white-space: nowrap"><meter value="{expansion["score"] / best:.3f}"></meter> '
        f"{expansion['score']:.1%}</td><td>{_highlighted(expansion)}</td></tr>"
        for expansion in expansions
    )
    return f'{_STYLE}<table class="case-results">{"".join(rows)}</table>'


def build_demo(expand: ContextExpansionPipeline) -> gr.Blocks:
    def answer(first: str, second: str) -> tuple[str, str]:
        return render(expand, first or ""), render(expand, second) if second and second.strip() else ""

    with gr.Blocks(title="case-hf", analytics_enabled=False, fill_width=True) as page:
        gr.Markdown("## What else fits here?\nPut a term in [brackets]. Shaded words drove each answer.")
        with gr.Row():
            labels = ("Sentence", "Another sentence, to compare")
            boxes = [gr.Textbox(text, label=label) for text, label in zip(_EXAMPLES[0], labels, strict=True)]
        button = gr.Button("Expand", variant="primary")
        with gr.Row():
            results = [gr.HTML(elem_id=name) for name in ("first", "second")]
        gr.Examples(_EXAMPLES, boxes, cache_examples=False)
        gr.on([page.load, button.click, *(box.submit for box in boxes)], answer, boxes, results)
    return page


def launch(page: gr.Blocks, host: str = "127.0.0.1", port: int | None = None) -> None:
    """Serve the page with the system's fonts, and with no public link whatever the environment says."""
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"])
    page.launch(server_name=host, server_port=port, share=False, theme=theme, ssr_mode=False, footer_links=[])
