import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT

from safetensors.torch import load_file
from toy import FRUIT, terms_of

from case_hf.configuration import ATTENTION_CHOICES
from case_hf.loading import load_pipeline
from case_hf.training.loop import train

LAUNCHERS = Path(__file__).parents[2] / "examples" / "launchers"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def launch(config, *commands):
    """Run the launcher once for each command, all at once, and return their messages."""
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", LAUNCHERS / config]
    launcher += ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    environment["GLOO_SOCKET_IFNAME"] = "lo"
    if sys.platform == "darwin":
        environment |= {"GLOO_SOCKET_IFNAME": "lo0", "ACCELERATE_USE_CPU": "true"}
    runs = [
        subprocess.Popen(list(map(str, [*launcher, *command])), env=environment, stdout=PIPE, stderr=STDOUT, text=True)
        for command in commands
    ]
    try:
        messages = "".join(run.communicate(timeout=300)[0] for run in runs)
    finally:
        for run in runs:
            run.terminate()
    assert not any(run.returncode for run in runs), messages
    return messages


def test_a_shared_step_is_the_step_of_one_process_for_every_encoder(data, backbone, tmp_path):
    launch("cpu.yaml", [Path(__file__).with_name("one_step.py"), data, backbone, tmp_path])
    for rank in (0, 1):
        report = json.loads((tmp_path / f"{rank}-of-2.json").read_text())
        assert len(report) == 2 * len(ATTENTION_CHOICES)
        for name, figures in report.items():
            assert figures["between ranks"] == 0, name
            assert figures["from one process"] < 1e-4 < 1e-2 < figures["moved"], name


def test_two_machines_train_the_model_that_one_process_does(data, options_for, tmp_path):
    progress = train(data, tmp_path / "one", options_for("nbow", epochs=1, batch_size=101))
    command = ["--mixed_precision", "no", "-m", "case_hf", "train", "--data", data, "--output", tmp_path / "two"]
    command += "--hidden-size 16 --epochs 1 --batch-size 101".split()
    messages = launch("machines.yaml", *(["--machine_rank", rank, *command] for rank in (0, 1)))
    assert messages.count("in 2 processes") == 1
    assert messages.count(f"validation Recall@10 {progress.epochs[0]['recall@10']:.2f}") == 1
    for name, weight in load_file(tmp_path / "two" / "model.safetensors").items():
        # Adam magnifies rounding where a gradient is next to nothing, so a few weights may differ.
        assert (weight - load_file(tmp_path / "one" / "model.safetensors")[name]).abs().median() < 1e-4, name


def test_the_path_for_gpus_works_on_the_cpu(data, backbone, tmp_path):
    """Dense gradients and bfloat16, with accumulation."""
    command = ["-m", "case_hf", "train", "--data", data, "--output", tmp_path, "--backbone", backbone]
    command += "--encoder transformer --gradients dense --accumulation 2 --hidden-size 16 --epochs 2".split()
    assert launch("gpus.yaml", command).count("in 2 processes on cpu, with bf16") == 1
    assert set(terms_of(load_pipeline(str(tmp_path))("[plum]", top_k=3))) <= set(FRUIT)


def test_the_example_trains_in_two_processes(data, tmp_path):
    messages = launch("cpu.yaml", [LAUNCHERS.parent / "train_on_processes.py", data, tmp_path])
    assert messages.count("2 processes: validation Recall@10") == 1
    assert set(terms_of(load_pipeline(str(tmp_path))("[plum]", top_k=3))) <= set(FRUIT)


def test_two_processes_share_the_asking_and_the_distilling(data, trained, teacher, tmp_path):
    command = ["-m", "case_hf", "distill", "--data", data, "--from", trained("transformer"), "--teacher", teacher]
    command += ["--output", tmp_path, *"--epochs 1 --batch-size 8 --learning-rate 0.003".split()]
    assert launch("cpu.yaml", command).count("validation Recall@10") == 1
    assert terms_of(load_pipeline(str(tmp_path))("The cook sliced [plum] for the salad."))[0] == "mango"
