"""Read and write CoNLL-U. The reader is this package's own, because its errors must name the line."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from case_hf.data.files import read_lines
from case_hf.data.sources import clean
from case_hf.errors import InputError
from case_hf.terms import singular, tidy
from case_hf.thesaurus.trees import MAX_SENTENCE_TOKENS, Token, Tree

SUFFIXES = (".conllu", ".conllu.gz")
_COLUMNS = 10
# Multi-word tokens ("2-3") and empty nodes ("5.1") are no part of the tree.
_OUTSIDE_THE_TREE = re.compile(r"\d+[-.]\d+")
_NUMBER = re.compile(r"[0-9]{1,9}")


def _token(cells: list[str], expected: int) -> Token:
    number, form, lemma, tag, _, _, head, label, _, _ = cells
    if number != str(expected):
        raise InputError(f"the token's ID is {number!r}, not {expected}. A blank line must end each sentence")
    if not _NUMBER.fullmatch(head):
        raise InputError(f"the head is {head!r}, not a number. The file must hold dependency parses")
    if expected > MAX_SENTENCE_TOKENS:
        raise InputError(f"the sentence has over {MAX_SENTENCE_TOKENS:,} tokens. Split it up")
    if lemma.strip() in ("_", ""):
        lemma = singular(form.lower()) if tag == "NOUN" else form
    return Token(
        form, lemma.strip() if lemma.isascii() and lemma.isprintable() else tidy(clean(lemma)), tag, int(head), label
    )


def _fault(tree: Tree) -> tuple[int, str] | None:
    """The first token from which no way leads to the root, and why."""
    for place, token in enumerate(tree):
        if token.head > len(tree):
            return place, f"the head {token.head} is out of range, in a sentence of {len(tree)} tokens"
    reached_from = [0] * (len(tree) + 1)
    for start in range(1, len(tree) + 1):
        node = start
        while node and not reached_from[node]:
            reached_from[node], node = start, tree[node - 1].head
        if node and reached_from[node] == start:
            return node - 1, f"the heads form a cycle through token {node}"
    return None


def read_conllu(path: Path) -> Iterator[Tree]:
    tree: Tree = []
    lines: list[int] = []
    for number, line in enumerate(chain(read_lines(path), [""]), 1):
        if not (line := line.strip()):
            if fault := _fault(tree):
                raise InputError(f"{path}, line {lines[fault[0]]}: {fault[1]}.")
            yield from [tree] if tree else []
            tree, lines = [], []
        elif not line.startswith("#"):
            if len(cells := line.split("\t")) != _COLUMNS:
                raise InputError(f"{path}, line {number}: {len(cells)} columns, not {_COLUMNS} with tabs between them.")
            if not _OUTSIDE_THE_TREE.fullmatch(cells[0]):
                try:
                    tree.append(_token(cells, len(tree) + 1))
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}.") from None
                lines.append(number)


def as_conllu(tree: Tree) -> str:
    rows = (f"{i}\t{t.form}\t{t.lemma}\t{t.tag}\t_\t_\t{t.head}\t{t.label}\t_\t_\n" for i, t in enumerate(tree, 1))
    return "".join(rows) + "\n"
