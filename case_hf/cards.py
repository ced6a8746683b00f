"""Markdown for dataset and model cards."""

import re
from collections.abc import Iterable, Sequence

_MAX_NAMES = 100
_UNSAFE = re.compile(r"[`|\x00-\x1f]")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose first column is text and whose others are figures."""
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows))


def code(text: str) -> str:
    """A user's words, in a code span so that they stay text."""
    return f"`{_UNSAFE.sub('?', text)}`"


def name_list(names: Sequence[str]) -> str:
    lines = [f"- {code(name)}" for name in names[:_MAX_NAMES]]
    if len(names) > _MAX_NAMES:
        lines.append(f"- and {len(names) - _MAX_NAMES:,} more")
    return "\n".join(lines)
