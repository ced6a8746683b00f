"""Find the seed in a user's text."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from case_hf.errors import InputError

MAX_TEXT_CHARS = 10_000_000
MAX_SEED_CHARS = 200

_HOW_TO_MARK = (
    'Put the seed in brackets, as in "She sliced an [apple].", or pass seed="apple" (--seed), '
    'or {"text": ..., "start": 14, "end": 19}.'
)
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MARK = "\u0300-\u036f"
_REACH = 40
OPENERS = r"""["'“‘(\[*_]*"""
_SENTENCE_START = re.compile(rf"""(?:\A[\W_]*|[.!?…]["'”’)]*\s+{OPENERS}|\n\s*\n[\W_]*|\s["“])\Z""")
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]\.[A-Za-z]|vs|cf|Mr|Mrs|Ms|Dr|St|Mt|approx|incl)\.\s+\Z")


def starts_sentence(text: str, position: int) -> bool:
    # Searched in place, so that the cut in a long text is not taken for its beginning.
    near = max(0, position - _REACH), position
    return bool(_SENTENCE_START.search(text, *near)) and not _ABBREVIATION.search(text, *near)


@dataclass(frozen=True, slots=True)
class Query:
    """A seed, and all the text on each side of it."""

    left: str
    seed: str
    right: str

    def has_opening_capital(self) -> bool:
        return self.seed[0].isupper() and starts_sentence(self.left, len(self.left))


def is_whole_number(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def _seed_pattern(seed: str) -> str:
    """Matches the seed as whole words, however its spaces, apostrophes and accents were typed."""
    parts = []
    for character in " ".join(unicodedata.normalize("NFC", seed).split()):
        if character == " ":
            parts.append(r"\s+")
        elif character in "'’":
            parts.append("['’]")
        else:
            forms = dict.fromkeys([character, unicodedata.normalize("NFD", character)])
            parts.append(f"(?:{'|'.join(map(re.escape, forms))})")
    # "C" is not found in "C++" or "C#".
    return rf"(?<![\w{_MARK}]){''.join(parts)}(?![\w{_MARK}]|\+\+|#(?!\w))"


def _span_of_seed(text: str, seed: Any, occurrence: Any) -> tuple[int, int]:
    if not isinstance(seed, str) or not 0 < len(seed.strip()) <= MAX_SEED_CHARS:
        raise InputError(f"seed must be a string of 1 to {MAX_SEED_CHARS} characters. {_HOW_TO_MARK}")
    spans = [match.span() for match in re.finditer(_seed_pattern(seed), text, re.IGNORECASE)]
    if not spans:
        raise InputError(f"The seed {seed!r} is not in the text as a whole word. {_HOW_TO_MARK}")
    if occurrence is None and len(spans) == 1:
        return spans[0]
    if not (is_whole_number(occurrence) and 0 <= occurrence < len(spans)):
        times = "once" if len(spans) == 1 else f"{len(spans)} times"
        raise InputError(
            f"The seed {seed!r} occurs {times}. Choose with occurrence= (--occurrence), from 0 to {len(spans) - 1}."
        )
    return spans[occurrence]


def _span_of_offsets(text: str, start: Any, end: Any) -> tuple[int, int]:
    if not (is_whole_number(start) and is_whole_number(end) and 0 <= start < end <= len(text)):
        raise InputError(
            f"Bad offsets start={start!r}, end={end!r}: they must be whole numbers with "
            f"0 <= start < end <= {len(text)}, the text's length. {_HOW_TO_MARK}"
        )
    return start, end


def _marked_parts(text: str) -> tuple[str, str, str]:
    pairs = list(_BRACKETED.finditer(text))
    if len(pairs) > 1:
        raise InputError(f"The text has {len(pairs)} pairs of brackets, so the seed is unclear. {_HOW_TO_MARK}")
    if pairs:
        return text[: pairs[0].start()], pairs[0][1], text[pairs[0].end() :]
    if "[" in text or "]" in text:
        raise InputError(f"The text has a bracket with no partner. {_HOW_TO_MARK}")
    if len(text.split(maxsplit=1)) > 1:
        raise InputError(f"No seed is marked in the text. {_HOW_TO_MARK}")
    start = len(text) - len(text.lstrip())
    return text[:start], text.strip(), text[start + len(text.strip()) :]


def parse_query(item: object, seed: str | None = None, occurrence: int | None = None) -> Query:
    """Read a text, or a dict with "text". Offsets come first, then a named seed, then brackets."""
    if isinstance(item, Query):
        return item
    fields: dict[str, Any] = {"seed": seed, "occurrence": occurrence}
    given = item if isinstance(item, Mapping) else {"text": item}
    # A table's rows have every column, with None where one is not used.
    fields |= {name: value for name, value in given.items() if value is not None}
    text = fields.get("text")
    if not isinstance(text, str):
        raise InputError(f'Expected a string or a dict with a string "text", not {type(item).__name__}. {_HOW_TO_MARK}')
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"The text is over {MAX_TEXT_CHARS:,} characters. Pass the part around the seed.")
    if not text.strip():
        raise InputError(f"The text is empty. {_HOW_TO_MARK}")
    if has_surrogate(text):
        raise InputError("The text holds a lone surrogate, a sign of wrongly decoded bytes. Read it as UTF-8.")

    if "start" in fields or "end" in fields:
        start, end = _span_of_offsets(text, fields.get("start"), fields.get("end"))
    elif fields["seed"] is not None:
        start, end = _span_of_seed(text, fields["seed"], fields["occurrence"])
    elif fields["occurrence"] is not None:
        raise InputError(f"occurrence= needs seed=. {_HOW_TO_MARK}")
    else:
        return _checked(*_marked_parts(text))
    return _checked(text[:start], text[start:end], text[end:])


def _checked(left: str, seed: str, right: str) -> Query:
    if not seed.strip():
        raise InputError(f"The seed is empty. {_HOW_TO_MARK}")
    if len(seed) > MAX_SEED_CHARS:
        raise InputError(f"The seed is over {MAX_SEED_CHARS} characters. Mark one term. {_HOW_TO_MARK}")
    # Spaces at the edges of a sloppy selection belong to the sentence.
    before, core, after = seed.partition(seed.strip())
    return Query(left + before, core, after + right)
