import os
import socket
import subprocess
import sys

from safetensors.torch import load_file

from case_hf.training.loop import train


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def assert_same_model(folder, other):
    # Adam magnifies rounding where a gradient is next to nothing, so a few weights may differ.
    for name, weight in load_file(folder / "model.safetensors").items():
        assert (weight - load_file(other / "model.safetensors")[name]).abs().median() < 1e-4, name


def test_two_processes_train_the_model_that_one_does(data, encoder, options_for, tmp_path):
    gradients = "sparse" if encoder == "nbow" else "dense"
    options = options_for(encoder, epochs=1, batch_size=101, gradients=gradients)
    train(data, tmp_path / "one", options)
    launcher = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {free_port()}"
    flags = f"--encoder {encoder} --hidden-size 16 --epochs 1 --batch-size 101 --gradients {gradients} --accumulation 2"
    command = [sys.executable, "-m", "accelerate.commands.launch", *launcher.split(), "-m", "case_hf", "train"]
    command += ["--data", data, "--output", tmp_path / "two", *flags.split()]
    command += ["--backbone", options.backbone] if options.backbone else []
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
    environment["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("in 2 processes") == 1
    assert_same_model(tmp_path / "two", tmp_path / "one")
