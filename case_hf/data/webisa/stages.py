"""From the dump to distinct rows, out of core. Each stage writes a file, and is skipped if that is there."""

import glob
import json
import logging
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from tqdm.auto import tqdm

from case_hf.data.lists import MIN_TERMS
from case_hf.data.selection import Selection
from case_hf.data.webisa.dump import SCHEMAS, convert_source
from case_hf.data.webisa.matching import MATCHED_SCHEMA, match_rows, whole_matches
from case_hf.data.workers import in_parallel
from case_hf.errors import InputError

# The rest of the limit is for Python and its libraries, and for what DuckDB does not count.
_DATABASE_SHARE = 0.35
_MEGABYTES_PER_THREAD = 300

# A list's members are scattered over the files. These use no list-valued aggregate, which DuckDB cannot spill to disk.
_QUERIES = {
    # Grouping also merges the two tuple archives, which hold the same relations.
    "members": "SELECT provid, class, instance, bit_or(patterns) AS patterns FROM tuples GROUP BY ALL",
    # The pattern that matched is among those of every member.
    "lists": "SELECT provid, class, bit_and(patterns) AS patterns FROM members "
    f"GROUP BY ALL HAVING count(*) >= {MIN_TERMS}",
    "sentences": "SELECT * FROM contexts SEMI JOIN lists USING (provid)",
    "listed": "SELECT provid, class, instance, lists.patterns FROM members JOIN lists USING (provid, class)",
    "joined": "SELECT * FROM listed LEFT JOIN sentences USING (provid)",
    "ordered": "SELECT * FROM joined ORDER BY provid, class",
    "firsts": "SELECT min(provid) AS provid FROM matched GROUP BY fingerprint",
    "distinct_rows": "SELECT * FROM matched SEMI JOIN firsts USING (provid) ORDER BY provid",
    "term_counts": "SELECT key, count(*) AS lists FROM (SELECT unnest(keys) AS key FROM distinct_rows) GROUP BY key",
}

logger = logging.getLogger(__name__)


class Stages:
    def __init__(self, folder: Path, selection: Selection, memory_limit: float, workers: int) -> None:
        """`memory_limit` is in GB."""
        self.folder, self.selection, self.workers = folder, selection, workers
        self._tables, self._megabytes = folder / "tables", int(1000 * memory_limit * _DATABASE_SHARE)
        self._views: dict[str, list[str]] = {}

    def file(self, stage: str) -> Path:
        return self.folder / f"{stage}.parquet"

    def size(self, stage: str) -> int:
        return sum(pq.read_metadata(file).num_rows for file in self._views[stage])

    def run(self, sources: Sequence[Path]) -> Counter[str]:
        """Returns what was dropped."""
        self._convert(sources)
        for stage in ("members", "lists", "sentences", "listed", "joined", "ordered"):
            self._stage(stage, partial(self._query, stage))
        self._stage("matched", self._match)
        for stage in ("firsts", "distinct_rows", "term_counts"):
            self._stage(stage, partial(self._query, stage))
        dropped = Counter({"near-copies": self.size("matched") - self.size("distinct_rows")})
        dropped["relations in no list of three"] = self.size("members") - self.size("listed")
        for counts in (*self._tables.glob("*.json"), self.folder / "matched.json"):
            dropped.update(json.loads(counts.read_text(encoding="utf-8")))
        return dropped

    def _convert(self, sources: Sequence[Path]) -> None:
        self._tables.mkdir(exist_ok=True)
        convert = partial(convert_source, folder=self._tables, selection=self.selection)
        for _ in tqdm(in_parallel(convert, enumerate(sources), self.workers), "Reading", len(sources), disable=None):
            pass
        for kind in SCHEMAS:
            self._views[kind] = sorted(map(str, self._tables.glob(f"*.{kind}.parquet")))
            if not self._views[kind]:
                raise InputError(
                    f"The sources hold no {kind} file. Give a tuplesdb archive and the contextsdb archive."
                )

    def _stage(self, stage: str, write: Callable[[Path], None]) -> None:
        if not self.file(stage).exists():
            logger.info("Stage: %s.", stage.replace("_", " "))
            write(draft := self.folder / "partial.parquet")
            draft.replace(self.file(stage))
        self._views[stage] = [str(self.file(stage))]

    def _query(self, stage: str, target: Path) -> None:
        shutil.rmtree(spill := self.folder / "spill", ignore_errors=True)
        settings = {
            "memory_limit": f"{self._megabytes}MB",
            "threads": max(1, min(self.workers, self._megabytes // _MEGABYTES_PER_THREAD)),
            "temp_directory": str(spill),
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                for name, files in self._views.items():
                    # DuckDB reads a path as a glob.
                    database.read_parquet([glob.escape(file) for file in files]).create_view(name)
                database.sql(_QUERIES[stage]).write_parquet(str(target))
        except duckdb.OutOfMemoryException as error:
            raise MemoryError(
                f"DuckDB ran out of memory or disk. Raise --memory-limit, or free space: {error}"
            ) from error
        except duckdb.IOException as error:
            raise OSError(f"Cannot work in {self.folder}: {error}") from error

    def _match(self, target: Path) -> None:
        dropped: Counter[str] = Counter()
        parts = in_parallel(
            partial(match_rows, selection=self.selection), whole_matches(self.file("ordered")), self.workers
        )
        with pq.ParquetWriter(target, MATCHED_SCHEMA) as writer:
            for rows, causes in tqdm(parts, "Locating terms", unit=" parts", disable=None):
                writer.write_table(rows)
                dropped.update(causes)
        (self.folder / "matched.json").write_text(json.dumps(dropped), encoding="utf-8")
