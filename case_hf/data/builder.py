"""The `datasets` builder that turns text into lists."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.compute as pc
from tqdm.auto import tqdm

from case_hf.data.folder import Summary
from case_hf.data.mining import mine
from case_hf.data.pairs import PAIR
from case_hf.data.rows import FEATURES, WORKING_SCHEMA, settle, with_frequent_terms_only, without_near_copies
from case_hf.data.selection import INFREQUENT, Selection
from case_hf.data.sources import ReadOptions, read_passages, resolve_sources, source_name
from case_hf.data.splits import SPLITS, assign_splits, cut_into_blocks
from case_hf.data.workers import available_cores, in_parallel
from case_hf.errors import InputError

_ROWS_PER_TABLE = 10_000


@dataclass
class TextListsConfig(datasets.BuilderConfig):
    sources: list[str] = field(default_factory=list)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    selection: Selection = field(default_factory=Selection)
    workers: int | None = None


class TextLists(datasets.ArrowBasedBuilder):
    """Lists of terms in their sentences. `work_dir` takes the intermediate files, which hold the user's text."""

    BUILDER_CONFIG_CLASS = TextListsConfig
    VERSION = datasets.Version("1.0.0")

    def __init__(self, work_dir: Path, **config: Any) -> None:
        super().__init__(cache_dir=str(work_dir), dataset_name="lists", **config)
        self.work_dir = work_dir
        self.summary = Summary()
        self._dropped: Counter[str] = Counter()
        self._workers = self.config.workers or available_cores()
        self._given_docs: set[str] = set()

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=FEATURES)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        candidates_file, rows_file = self.work_dir / "candidates.jsonl", self.work_dir / "rows.arrow"
        self._write_rows(candidates_file, *self._find_candidates(candidates_file), rows_file)
        rows = pa.ipc.open_file(pa.memory_map(str(rows_file))).read_all()
        if self.config.selection.frequent_only and rows.num_rows:
            rows = self._with_frequent_terms_only(rows)
        if not rows.num_rows:
            self.config.selection.explain_loss(self._dropped)
            raise InputError(
                f"Found no list of three or more terms in {self.summary.sentences:,} sentences. "
                'Give English text with lists such as "apples, pears and plums", or groups with --terms-column.'
            )
        selection, docs = self.config.selection, rows["doc"].to_pylist()
        if selection.split_by == "document":
            docs = list(cut_into_blocks(docs, self._given_docs))
        split_of = assign_splits(set(docs), selection.random_seed, selection.test_share)
        rows = rows.set_column(rows.column_names.index("doc"), "doc", pa.array(docs))
        rows = rows.append_column("split", pa.array([split_of[doc] for doc in docs]))
        rows = self._without_held_out_pairs(rows)
        self._summarise(rows)
        filled = [split for split in SPLITS if self.summary.lists[split]]
        return [datasets.SplitGenerator(split, {"rows": rows, "split": split}) for split in filled]

    def _generate_tables(self, rows: pa.Table, split: str) -> Iterator[tuple[datasets.builder.Key, pa.Table]]:
        for number, table in enumerate(_tables_of(rows, split)):
            yield datasets.builder.Key(0, number), table

    def _find_candidates(self, path: Path) -> tuple[Counter[str], int]:
        """Write the candidates to `path`. Returns the counts of terms with certain boundaries, and of lines."""
        sources = resolve_sources(self.config.sources, self._dropped)
        self.summary.sources = list(map(source_name, sources))
        passages = read_passages(sources, self.config.read_options, self._dropped)
        listed: Counter[str] = Counter()
        total = 0
        with (
            path.open("w", encoding="utf-8") as file,
            tqdm(desc="Finding lists", unit=" sentences", disable=None) as bar,
        ):
            for mined in mine(passages, self.config.selection.with_pairs, self._workers):
                file.write(mined.candidates)
                listed.update(mined.listed)
                total += 1
                self._given_docs |= mined.given_docs
                self._dropped.update(mined.dropped)
                self.summary.sentences += mined.sentences
                bar.update(mined.sentences)
        return listed, total

    def _write_rows(self, candidates: Path, listed: Counter[str], lines: int, path: Path) -> None:
        seen: set[bytes] = set()
        with candidates.open(encoding="utf-8") as file, pa.ipc.new_file(str(path), WORKING_SCHEMA) as writer:
            parts = in_parallel(partial(settle, listed=listed, selection=self.config.selection), file, self._workers)
            for rows, dropped in tqdm(parts, "Settling terms", lines, unit="part", disable=None):
                writer.write_table(kept := without_near_copies(rows, seen))
                self._dropped.update(dropped + Counter({"near-copies": len(rows) - len(kept)}))

    def _with_frequent_terms_only(self, rows: pa.Table) -> pa.Table:
        counts = pc.list_flatten(rows["keys"]).value_counts()
        is_frequent = pc.greater_equal(counts.field("counts"), self.config.selection.frequent_count)
        frequent = set(counts.field("values").filter(is_frequent).to_pylist())
        parts = (rows.slice(start, _ROWS_PER_TABLE) for start in range(0, rows.num_rows, _ROWS_PER_TABLE))
        kept = pa.concat_tables(with_frequent_terms_only(part, frequent) for part in parts)
        self._dropped[INFREQUENT] = rows.num_rows - kept.num_rows
        return kept

    def _without_held_out_pairs(self, rows: pa.Table) -> pa.Table:
        """Pairs are less sure than lists, so they are trained on but never scored."""
        is_spare = pc.and_(pc.equal(rows["pattern"], PAIR), pc.not_equal(rows["split"], "train"))
        self._dropped["pairs in held-out documents"] = pc.sum(is_spare).as_py()
        return rows.set_column(rows.column_names.index("split"), "split", pc.if_else(is_spare, None, rows["split"]))

    def _summarise(self, rows: pa.Table) -> None:
        sizes = Counter(rows["split"].to_pylist())
        patterns = Counter(rows["pattern"].filter(rows["split"].is_valid()).to_pylist())
        keys = rows.select(["keys", "split"]).filter(pc.field("split") == "train")["keys"]
        term_counts = pc.list_flatten(keys).value_counts().field("counts").to_pylist()
        self.summary.record(
            sizes, patterns, self._dropped, term_counts, self.config.selection.label_count(sizes["train"])
        )


def _tables_of(rows: pa.Table, split: str) -> Iterator[pa.Table]:
    for start in range(0, rows.num_rows, _ROWS_PER_TABLE):
        table = rows.slice(start, _ROWS_PER_TABLE).filter(pc.field("split") == split)
        if table.num_rows:
            yield table.select(list(FEATURES))
