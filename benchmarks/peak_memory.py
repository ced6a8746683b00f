"""Run a command, and measure its time and the memory of all its processes. Linux only.

python benchmarks/peak_memory.py case-hf derive corpus --output lists
"""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil


def measure(command: Sequence[object]) -> tuple[float, float]:
    """Seconds, and the peak in GB of the processes' summed proportional set sizes, so a shared page counts once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)))
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(part.memory_full_info().pss for part in (process, *process.children(recursive=True))))
        time.sleep(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak / 1e9


if __name__ == "__main__":
    print("{:.0f} s, {:.2f} GB".format(*measure(sys.argv[1:])))
