"""Turn the lines of a plain text file into passages: wrapped paragraphs, or one record a line."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, groupby, islice, pairwise

_SAMPLE_LINES = 1000
_MAX_WRAP_WIDTH = 200
_MAX_PASSAGE_CHARS = 100_000


class Layout(StrEnum):
    AUTO = "auto"
    PARAGRAPHS = "paragraphs"
    LINES = "lines"


def _ends_sentence(line: str) -> bool:
    return line.rstrip("\"'”’)]").endswith((".", "!", "?", "…"))


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether at least a third of the line breaks inside blocks cut a sentence near the right margin."""
    lengths = sorted(len(line) for line in lines if line)
    if not any(map(_ends_sentence, lines)):
        return False
    margin = lengths[len(lengths) * 9 // 10]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    cuts = sum(
        not _ends_sentence(line) and len(line) + 1 + len(following.split(maxsplit=1)[0]) >= 0.8 * margin
        for line, following in breaks
    )
    return margin <= _MAX_WRAP_WIDTH and 3 * cuts >= len(breaks)


def _paragraphs(block: Iterable[str]) -> Iterator[str]:
    """Join a block's lines. A file with no blank lines is one block, so long ones are cut at a sentence's end."""
    lines: list[str] = []
    size = 0
    for line in block:
        # A wrapper breaks "well-known" after its hyphen, where there was no space.
        lines.append(line if line[-1] == "-" and line[-2:-1].isalnum() else f"{line} ")
        size += len(line)
        if size > _MAX_PASSAGE_CHARS and _ends_sentence(line):
            yield "".join(lines)
            lines, size = [], 0
    if lines:
        yield "".join(lines)


def passages(lines: Iterable[str], layout: Layout) -> Iterator[str]:
    stripped: Iterator[str] = (line.strip() for line in lines)
    if layout is Layout.AUTO:
        sample = list(islice(stripped, _SAMPLE_LINES))
        layout = Layout.PARAGRAPHS if is_wrapped(sample) else Layout.LINES
        stripped = chain(sample, stripped)
    if layout is Layout.LINES:
        yield from filter(None, stripped)
        return
    for has_text, block in groupby(stripped, key=bool):
        if has_text:
            yield from _paragraphs(block)
