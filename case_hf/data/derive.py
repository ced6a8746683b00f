"""Run the builder, and write its result as a dataset folder."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from case_hf.data.builder import TextLists
from case_hf.data.card import write_dataset_card
from case_hf.data.folder import Summary
from case_hf.data.sources import ReadOptions
from case_hf.data.splits import SPLITS
from case_hf.data.workers import rare_garbage_collection
from case_hf.outputs import staged_folder


def derive(
    sources: Sequence[str | Path],
    output: str | Path,
    read_options: ReadOptions | None = None,
    *,
    min_term_count: int | None = None,
    with_pairs: bool = False,
    random_seed: int = 0,
    workers: int | None = None,
) -> Summary:
    """Find the lists in `sources`, and write a folder that `datasets.load_dataset` opens."""
    with staged_folder(Path(output)) as folder, TemporaryDirectory(dir=folder.parent) as scratch:
        builder = TextLists(
            Path(scratch),
            sources=list(map(str, sources)),
            read_options=read_options or ReadOptions(),
            min_term_count=min_term_count,
            with_pairs=with_pairs,
            random_seed=random_seed,
            workers=workers,
        )
        prepared = Path(scratch) / "prepared"
        with rare_garbage_collection():
            builder.download_and_prepare(str(prepared), file_format="parquet")
        (folder / "data").mkdir()
        for split in SPLITS:
            for number, file in enumerate(sorted(prepared.glob(f"*-{split}*.parquet"))):
                file.rename(folder / "data" / f"{split}-{number:05}.parquet")
        builder.summary.save(folder)
        write_dataset_card(folder, builder.summary)
    return builder.summary
