"""From any source to dependency trees: CoNLL-U as it is, and text through spaCy."""

import gzip
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from tqdm.auto import tqdm

from case_hf.data.mining import MAX_SENTENCE_CHARS, in_tasks, split_sentences
from case_hf.data.sources import Passage, ReadOptions, Source, read_passages, resolve_sources, source_name
from case_hf.data.workers import available_cores, in_parallel
from case_hf.errors import InputError
from case_hf.extras import require_extra
from case_hf.outputs import staged_file
from case_hf.terms import tidy
from case_hf.thesaurus.conllu import SUFFIXES, as_conllu, read_conllu
from case_hf.thesaurus.trees import MAX_SENTENCE_TOKENS, Token, Tree, Treebank, collect

DEFAULT_PARSER = "en_core_web_sm"
_CHARS_PER_TASK = 100_000
_SENTENCES_AT_ONCE = 128

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ParseOptions:
    parser: str = DEFAULT_PARSER  # a spaCy pipeline's name or folder
    reading: ReadOptions = field(default_factory=ReadOptions)
    workers: int | None = None


@cache
def _load_parser(name: str) -> Any:
    require_extra("thesaurus", "spacy")
    import spacy

    try:
        parser = spacy.load(name, exclude=["ner"])
    except OSError as error:
        package = name if name.isidentifier() else DEFAULT_PARSER
        raise InputError(
            f"Cannot load the parser {name}. Install one with: python -m spacy download {package}"
        ) from error
    if not any("token.dep" in parser.get_pipe_meta(part).assigns for part in parser.pipe_names):
        raise InputError(f"The spaCy pipeline {name} has no dependency parser. Choose one such as {DEFAULT_PARSER}.")
    return parser


def _parse(passages: list[Passage], parser: str) -> tuple[list[Tree], int]:
    """The trees, and the number of sentences that are too long."""
    sentences = [tidy(sentence) for passage in passages for sentence in split_sentences(passage.text)]
    docs = _load_parser(parser).pipe(
        (s for s in sentences if len(s) <= MAX_SENTENCE_CHARS), batch_size=_SENTENCES_AT_ONCE
    )
    trees = [
        [Token(t.text, t.lemma_ or t.text, t.pos_ or "X", 0 if t.head.i == t.i else t.head.i + 1, t.dep_) for t in doc]
        for doc in docs
        if 0 < len(doc) <= MAX_SENTENCE_TOKENS
    ]
    return trees, len(sentences) - len(trees)


def _is_conllu(source: Source) -> bool:
    return isinstance(source, Path) and source.name.lower().endswith(SUFFIXES)


def _trees(sources: Sequence[Source], options: ParseOptions, dropped: Counter[str]) -> Iterator[Tree]:
    for is_parsed, group in groupby(sources, _is_conllu):
        if is_parsed:
            yield from (tree for path in group for tree in read_conllu(Path(path)))
            continue
        _load_parser(options.parser)
        tasks = in_tasks(read_passages(list(group), options.reading, dropped), _CHARS_PER_TASK)
        for trees, too_long in in_parallel(
            partial(_parse, parser=options.parser), tasks, options.workers or available_cores()
        ):
            dropped["sentences that are too long"] += too_long
            yield from trees


def _written(trees: Iterable[Tree], file: IO[str]) -> Iterator[Tree]:
    for tree in trees:
        file.write(as_conllu(tree))
        yield tree


def read_treebank(
    sources: Sequence[str | Path], options: ParseOptions | None = None, save_parse: Path | None = None
) -> Treebank:
    """With `save_parse`, the trees are also written there as CoNLL-U."""
    if save_parse and not _is_conllu(save_parse):
        raise InputError(f"The name {save_parse.name} must end in {' or '.join(SUFFIXES)}.")
    dropped: Counter[str] = Counter()
    found = resolve_sources(list(map(str, sources)), dropped, SUFFIXES)
    with ExitStack() as stack:
        trees: Iterable[Tree] = tqdm(
            _trees(found, options or ParseOptions(), dropped), "Reading", unit=" sentences", disable=None
        )
        if save_parse:
            opener: Any = partial(gzip.open, compresslevel=3) if save_parse.suffix.lower() == ".gz" else open
            draft = stack.enter_context(staged_file(save_parse))
            trees = _written(trees, stack.enter_context(opener(draft, "wt", encoding="utf-8")))
        bank = collect(trees, list(map(source_name, found)))
    for cause, count in (+dropped).items():
        logger.warning("Dropped %s %s.", f"{count:,}", cause)
    return bank
