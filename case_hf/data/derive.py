"""Run a builder, and write its result as a dataset folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from case_hf.data.builder import TextLists
from case_hf.data.card import write_dataset_card
from case_hf.data.folder import Summary
from case_hf.data.selection import Selection
from case_hf.data.sources import ReadOptions
from case_hf.data.splits import SPLITS
from case_hf.data.workers import rare_garbage_collection
from case_hf.outputs import staged_folder


def write_dataset(builder: Any, output: Path, license: str | None) -> Summary:
    """`builder` is a `datasets` builder with a `selection` in its config, which fills its `summary` as it runs."""
    with staged_folder(output) as folder:
        prepared = folder.with_name(f"{folder.name}.prepared")
        with rare_garbage_collection():
            builder.download_and_prepare(str(prepared), file_format="parquet")
        (folder / "data").mkdir()
        for split in SPLITS:
            for number, file in enumerate(sorted(prepared.glob(f"*-{split}*.parquet"))):
                file.rename(folder / "data" / f"{split}-{number:05}.parquet")
        summary = builder.summary
        summary.license, summary.selection = license, asdict(builder.config.selection)
        summary.save(folder)
        write_dataset_card(folder, summary)
    return summary


def derive(
    sources: Sequence[str | Path],
    output: str | Path,
    read_options: ReadOptions | None = None,
    selection: Selection | None = None,
    *,
    license: str | None = None,
    workers: int | None = None,
) -> Summary:
    """Find the lists in `sources`, and write a folder that `datasets.load_dataset` opens."""
    output = Path(output).resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as scratch:
        builder = TextLists(
            Path(scratch),
            sources=list(map(str, sources)),
            read_options=read_options or ReadOptions(),
            selection=selection or Selection(),
            workers=workers,
        )
        return write_dataset(builder, output, license)
