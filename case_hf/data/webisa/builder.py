"""The `datasets` builder for WebIsA."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from case_hf.data.derive import write_dataset
from case_hf.data.folder import Summary
from case_hf.data.rows import FEATURES, with_frequent_terms_only
from case_hf.data.selection import INFREQUENT, PAPER_SELECTION, Selection
from case_hf.data.splits import SPLITS, assign_splits, split_of
from case_hf.data.webisa.dump import ARCHIVE_SUFFIXES, TABLE_SUFFIXES
from case_hf.data.webisa.stages import Stages
from case_hf.data.workers import available_cores
from case_hf.errors import InputError
from case_hf.outputs import require_vacant

ARCHIVES_URL = "http://data.dws.informatik.uni-mannheim.de/webisadb/repo"
ARCHIVES = ("tuplesdb.1.tar.gz", "contextsdb.tar.gz")
LICENSE = "cc-by-nc-sa-3.0"
DEFAULT_MEMORY_LIMIT = 4.0
_ROWS_PER_TABLE = 10_000
_FEW_DOCS = 10_000

logger = logging.getLogger(__name__)


@dataclass
class WebIsAConfig(datasets.BuilderConfig):
    sources: list[str] = field(default_factory=list)
    download: bool = False
    selection: Selection = PAPER_SELECTION
    memory_limit: float = DEFAULT_MEMORY_LIMIT  # GB
    workers: int | None = None


def _dump_files(names: Sequence[str]) -> list[Path]:
    files = []
    for path in map(Path, names):
        if not path.exists():
            raise InputError(f"{path} does not exist. Give WebIsA's archives or CSV files, or a folder of them.")
        inside = (file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith("."))
        found = [file for file in inside if file.name.lower().endswith(ARCHIVE_SUFFIXES + TABLE_SUFFIXES)]
        files += found if path.is_dir() else [path]
    return list({file.resolve(): file for file in files}.values())


class WebIsA(datasets.ArrowBasedBuilder):
    """Lists from the WebIsA dump. `work_dir` takes the stages' files, from which another run goes on."""

    BUILDER_CONFIG_CLASS = WebIsAConfig
    VERSION = datasets.Version("1.0.0")

    def __init__(self, work_dir: Path, **config: Any) -> None:
        super().__init__(cache_dir=str(work_dir / "builder"), dataset_name="webisa", **config)
        self.summary = Summary()
        self._selection: Selection = self.config.selection
        workers = self.config.workers or available_cores()
        self._stages = Stages(work_dir / "stages", self._selection, self.config.memory_limit, workers)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=FEATURES, license=LICENSE)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        files = _dump_files(self.config.sources)
        self.summary.sources = [file.name for file in files]
        if self.config.download:
            files += self._download(dl_manager)
            self.summary.sources += ARCHIVES
        self._forget_other_inputs(files)
        dropped = self._stages.run(files)
        self._write_selected(dropped)
        if not sum(self.summary.lists.values()):
            self._selection.explain_loss(dropped)
            causes = ", ".join(f"{count:,} {cause}" for cause, count in (+dropped).most_common())
            raise InputError(f"The sources hold no list of three terms with its sentence. Dropped: {causes or 'none'}.")
        return [datasets.SplitGenerator(split, {"split": split}) for split in SPLITS if self.summary.lists[split]]

    def _generate_tables(self, split: str) -> Iterator[tuple[datasets.builder.Key, pa.Table]]:
        for number, table in enumerate(self._tables("selected")):
            yield datasets.builder.Key(0, number), table.filter(pc.field("split") == split).select(list(FEATURES))

    def _download(self, manager: datasets.DownloadManager) -> list[Path]:
        # The usual cache, which outlasts this run: the archives take hours to fetch.
        manager.download_config.cache_dir = datasets.config.DOWNLOADED_DATASETS_PATH
        logger.info("Fetching WebIsA's archives into %s.", manager.download_config.cache_dir)
        try:
            return [Path(manager.download(f"{ARCHIVES_URL}/{name}")) for name in ARCHIVES]
        except Exception as error:  # fsspec and its HTTP library share no base class
            raise InputError(f"Cannot download WebIsA: {error}\nFetch it yourself, and give its files.") from error

    def _forget_other_inputs(self, files: list[Path]) -> None:
        stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        folder, inputs = self._stages.folder, json.dumps([stamps, asdict(self._selection)])
        record = folder / "inputs.txt"
        if record.is_file() and record.read_text(encoding="utf-8") == inputs:
            logger.info("Going on from the finished stages in %s.", folder.parent)
            return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        record.write_text(inputs, encoding="utf-8")

    def _tables(self, stage: str) -> Iterator[pa.Table]:
        return map(pa.table, pq.ParquetFile(self._stages.file(stage), pre_buffer=False).iter_batches(_ROWS_PER_TABLE))

    def _kept(self) -> Iterator[pa.Table]:
        if not self._selection.frequent_only:
            return self._tables("distinct_rows")
        is_frequent = pc.field("lists") >= self._selection.frequent_count
        frequent = {
            key for table in self._tables("term_counts") for key in table.filter(is_frequent)["key"].to_pylist()
        }
        return (with_frequent_terms_only(table, frequent) for table in self._tables("distinct_rows"))

    def _splits_if_few(self) -> dict[str, str]:
        """With few documents, the hash alone could leave a split empty."""
        docs: set[str] = set()
        for table in self._kept():
            docs.update(table["doc"].to_pylist())
            if len(docs) > _FEW_DOCS:
                return {}
        return assign_splits(docs, self._selection.random_seed, self._selection.test_share)

    def _write_selected(self, dropped: Counter[str]) -> None:
        selection, summary, fixed = self._selection, self.summary, self._splits_if_few()
        sizes, patterns, term_counts = Counter[str](), Counter[str](), Counter[str]()
        schema = pq.read_schema(self._stages.file("distinct_rows")).append(pa.field("split", pa.string()))
        with pq.ParquetWriter(self._stages.file("selected"), schema) as writer:
            for table in self._kept():
                docs = table["doc"].to_pylist()
                splits = [fixed.get(doc) or split_of(doc, selection.random_seed, selection.test_share) for doc in docs]
                writer.write_table(table := table.append_column("split", pa.array(splits, pa.string())))
                sizes.update(splits)
                patterns.update(table["pattern"].to_pylist())
                term_counts.update(pc.list_flatten(table.filter(pc.field("split") == "train")["keys"]).to_pylist())
        dropped[INFREQUENT] = self._stages.size("distinct_rows") - sizes.total()
        summary.sentences = self._stages.size("contexts")
        summary.record(sizes, patterns, dropped, list(term_counts.values()), selection.label_count(sizes["train"]))


def derive_webisa(
    sources: Sequence[str | Path],
    output: str | Path,
    selection: Selection = PAPER_SELECTION,
    *,
    download: bool = False,
    memory_limit: float = DEFAULT_MEMORY_LIMIT,
    workers: int | None = None,
) -> Summary:
    """Derive a dataset from the dump. After an interruption, the same call goes on from the finished stages."""
    if not sources and not download:
        raise InputError("Give WebIsA's archives or CSV files, or pass --download to fetch them (very large).")
    require_vacant(output := Path(output).resolve())
    work_dir = output.with_name(f".{output.name}.webisa")
    settings = {"download": download, "selection": selection, "memory_limit": memory_limit, "workers": workers}
    try:
        summary = write_dataset(WebIsA(work_dir, sources=list(map(str, sources)), **settings), output, LICENSE)
    except InputError:
        # Other inputs or flags are needed, and the stages would be of no use to those.
        shutil.rmtree(work_dir, ignore_errors=True)
        raise
    shutil.rmtree(work_dir)
    return summary
