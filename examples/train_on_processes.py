"""Train from Python, in as many processes as the launcher starts.

accelerate launch --config_file examples/launchers/cpu.yaml examples/train_on_processes.py lists my-model
"""

import sys

from accelerate import PartialState

from case_hf.training.arguments import TrainingOptions
from case_hf.training.loop import train

if __name__ == "__main__":
    data, output = sys.argv[1:]
    progress = train(data, output, TrainingOptions(epochs=2))
    state = PartialState()
    state.print(f"{state.num_processes} processes: validation Recall@10 {progress.epochs[-1]['recall@10']:.1f}")
