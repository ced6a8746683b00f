"""`case-hf thesaurus`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from case_hf.cli.options import (
    HubConfigOption,
    HubSplitOption,
    LayoutOption,
    MaxRecordsOption,
    SkipBadOption,
    TextColumnOption,
    WorkersOption,
    read_candidates,
)
from case_hf.cli.terminal import printable
from case_hf.data.layout import Layout
from case_hf.errors import InputError
from case_hf.extras import require_extra
from case_hf.outputs import require_vacant

if TYPE_CHECKING:
    from case_hf.thesaurus.parsing import ParseOptions

thesaurus = typer.Typer(help="Find near-synonyms from the grammar of your own corpus.", no_args_is_help=True)

SourcesArgument = Annotated[list[str], typer.Argument(help="What `derive` reads, or CoNLL-U files.")]
NameArgument = Annotated[str, typer.Argument(metavar="THESAURUS", help="A folder or a Hub id.")]
ParserOption = Annotated[str | None, typer.Option(help="A spaCy pipeline or its folder. By default en_core_web_sm.")]
ReferenceOption = Annotated[
    list[Path] | None, typer.Option(help="Synonyms besides WordNet's, a group on each line. May be repeated.")
]
QueriesOption = Annotated[
    Path | None, typer.Option(help="Nouns to look up, one a line. By default the 1,000 commonest.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _parse_options(parser: str | None, workers: int | None, **reading: Any) -> "ParseOptions":
    from case_hf.data.sources import ReadOptions
    from case_hf.thesaurus.parsing import DEFAULT_PARSER, ParseOptions

    return ParseOptions(parser or DEFAULT_PARSER, ReadOptions(**reading), workers)


def _queries(path: Path | None) -> list[str]:
    return [noun.lower() for noun in read_candidates(path) or ()]


@thesaurus.command(no_args_is_help=True)
def build(
    sources: SourcesArgument,
    output: Annotated[Path, typer.Option(help="A new folder for the thesaurus.")],
    contexts: Annotated[
        str, typer.Option(help="sent, prox, dep1, dep2, dep3, or a union: dep123, prox+dep1.")
    ] = "dep12",
    weighting: Annotated[Literal["ppmi", "tfidf"], typer.Option(help="tfidf is the paper's.")] = "ppmi",
    min_count: Annotated[int, typer.Option(min=1, help="Drop words and contexts with a lower total count.")] = 5,
    save_parse: Annotated[
        Path | None, typer.Option(help="Also keep the trees in this .conllu or .conllu.gz file, as a later source.")
    ] = None,
    parser: ParserOption = None,
    text_column: TextColumnOption = None,
    layout: LayoutOption = Layout.AUTO,
    hub_config: HubConfigOption = None,
    hub_split: HubSplitOption = "train",
    max_records: MaxRecordsOption = None,
    skip_bad_records: SkipBadOption = False,
    workers: WorkersOption = None,
) -> None:
    """Parse a corpus, and count the contexts of its nouns."""
    from case_hf.thesaurus.building import ThesaurusBuilder
    from case_hf.thesaurus.contexts import context_kinds
    from case_hf.thesaurus.parsing import read_treebank

    # Checked before the parse, which is the long part.
    context_kinds(contexts)
    require_vacant(output)
    if save_parse and save_parse.resolve().is_relative_to(output.resolve()):
        raise InputError("--save-parse must be outside --output: it holds your sentences, and a thesaurus holds none.")
    hub = {"hub_config": hub_config, "hub_split": hub_split}
    options = _parse_options(
        parser,
        workers,
        text_column=text_column,
        layout=layout,
        max_records=max_records,
        skip_bad_records=skip_bad_records,
        **hub,
    )
    built = ThesaurusBuilder(read_treebank(sources, options, save_parse)).build(contexts, weighting, min_count)
    built.save_pretrained(output)
    print(
        f"Wrote {output}, with {len(built.words):,} nouns and {len(built.entries.contexts):,} contexts.",
        file=sys.stderr,
    )


@thesaurus.command(no_args_is_help=True)
def query(
    name: NameArgument,
    word: Annotated[str, typer.Argument(help="A noun, in any case or number.")],
    top_k: Annotated[int, typer.Option(min=1, help="How many words to give.")] = 10,
    explain: Annotated[bool, typer.Option("--explain", help="Show the contexts that each pair shares.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a noun's nearest neighbours."""
    from case_hf.thesaurus import Thesaurus

    synonyms = Thesaurus.from_pretrained(name).query(word, top_k, explain)
    if as_json:
        print(json.dumps(synonyms))
        return
    for synonym in synonyms:
        shared = "".join(f"\n         {entry['context']}" for entry in synonym.get("contexts", ()))
        print(printable(f"{synonym['score']:.3f}  {synonym['term']}{shared}"))
    if not synonyms:
        print("No other noun shares a context with it.", file=sys.stderr)


@thesaurus.command(no_args_is_help=True)
def evaluate(
    name: NameArgument, reference: ReferenceOption = None, queries: QueriesOption = None, as_json: JsonOption = False
) -> None:
    """Measure average precision against WordNet and any references, and correlation with WordNet's similarity."""
    from case_hf.thesaurus import Thesaurus
    from case_hf.thesaurus.measures import Benchmark
    from case_hf.thesaurus.references import References

    loaded, nouns = Thesaurus.from_pretrained(name), _queries(queries)
    measures = Benchmark(References(reference or ()), loaded.words, nouns).measure(loaded.words, loaded.similarities)
    if as_json:
        print(json.dumps(measures._asdict()))
        return
    correlation = "undefined" if measures.correlation is None else f"{measures.correlation:.3f}"
    print(f"{measures.queries:,} nouns: average precision {measures.average_precision:.2f}%, correlation {correlation}")


@thesaurus.command(no_args_is_help=True)
def study(
    corpora: Annotated[list[str], typer.Argument(help="A file or a folder for each corpus.")],
    output: Annotated[Path, typer.Option(help="A folder for the report, and for the parses, which a rerun uses.")],
    reference: ReferenceOption = None,
    queries: QueriesOption = None,
    word: Annotated[str, typer.Option(help="The noun for Table 1.")] = "legislation",
    min_count: Annotated[
        int | None, typer.Option(min=1, help="By default the paper's: 5, or 15 from 3 million words.")
    ] = None,
    parser: ParserOption = None,
    workers: WorkersOption = None,
) -> None:
    """Rerun the paper's Figures 1 and 4 and its Table 1, beside word2vec."""
    require_extra("study", "gensim", "matplotlib")
    from case_hf.thesaurus.references import References
    from case_hf.thesaurus.study import run_study

    nouns, options = _queries(queries), _parse_options(parser, workers)
    report = run_study(corpora, output, References(reference or ()), nouns, word, options, min_count)
    print(printable(report), end="")
