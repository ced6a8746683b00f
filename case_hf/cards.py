"""Markdown for dataset and model cards."""

import re
from collections.abc import Iterable, Sequence

_MAX_NAMES = 100
_UNSAFE = re.compile(r"[`\x00-\x1f]")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose first column is text and whose others are figures."""
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows))


def name_list(names: Sequence[str]) -> str:
    """Users' file names, in code spans so that they stay text."""
    lines = [f"- `{_UNSAFE.sub('?', name)}`" for name in names[:_MAX_NAMES]]
    if len(names) > _MAX_NAMES:
        lines.append(f"- and {len(names) - _MAX_NAMES:,} more")
    return "\n".join(lines)
