"""A real Ray cluster of two machines, on loopback."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil
import pytest

from tests.runs.support import bench, finish, scores, start, wait_until, write_study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray has clusters only on Linux")

HOLD = """
import os, time
from pathlib import Path
import torch

class Hold(torch.nn.Module):
    steps = 0

    def __init__(self):
        super().__init__()

    def forward(self, x):
        self.steps += self.training and torch.is_grad_enabled()
        if self.steps == 3 and "HOLD_AND_TOUCH" in os.environ:
            Path(os.environ["HOLD_AND_TOUCH"]).touch()
            time.sleep(600)
        return x
"""


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@pytest.fixture
def cluster(tmp_path):
    """The variables that reach it, and the machine on which a job stalls in its second epoch."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.2", 0))
        port = probe.getsockname()[1]
    # Without this file Ray asks the clouds' metadata services where it runs, even with usage reporting off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    variables = {
        "HOME": str(tmp_path),
        "RAY_ADDRESS": f"127.0.0.2:{port}",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # at Ray's default, any other work on the machine starves the jobs
    }
    machines = []

    def add(*flags, **more):
        address = f"127.0.0.{2 + len(machines)}"  # Ray would replace 127.0.0.1 with the machine's outward address
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", f"--node-ip-address={address}"]
        command += ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=100000000", "--disable-usage-stats", *flags]
        log = tmp_path / f"machine{len(machines)}.log"
        with log.open("w") as output:
            machines.append(subprocess.Popen(command, env=os.environ | variables | more, stdout=output, stderr=output))
        wait_until(lambda: "Ray runtime started" in log.read_text() or machines[-1].poll() is not None)
        assert machines[-1].poll() is None, log.read_text()

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short_enough_for_sockets:
        try:
            add("--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={short_enough_for_sockets}")
            add(f"--address={variables['RAY_ADDRESS']}", HOLD_AND_TOUCH=str(tmp_path / "reached"))
            yield variables, machines[1]
        finally:
            for machine in machines:
                kill_tree(machine)


def test_scores_equal_a_local_runs_although_a_machine_is_killed(cluster, tmp_path):
    variables, stalling = cluster
    (tmp_path / "hold.py").write_text(HOLD)
    models = "[{model: yolov8n, attention: {block: Hold, at: backbone}}]"
    write_study(tmp_path, models, "{epochs: 3, imgsz: 64, batch: 4}", "plugins: [hold.py]\nseeds: [0, 1]")
    command = start(tmp_path, "run", "--suite", "study.yaml", "--executor", "ray", OMP_NUM_THREADS="1", **variables)
    wait_until(lambda: (tmp_path / "reached").exists() or command.poll() is not None)
    kill_tree(stalling)
    _, err = finish(command)
    assert "machine was lost" in err
    assert "resumes after epoch 1" in err

    bench(tmp_path, "run", "--suite", "study.yaml", "--name", "local", OMP_NUM_THREADS="1")
    for there, here in zip(scores(tmp_path), scores(tmp_path, "local"), strict=True):
        assert (there["status"], there["map50_95"]) == ("done", here["map50_95"])
    weights = {
        study: [path.read_bytes() for path in sorted(tmp_path.glob(f"results/{study}/runs/*/weights.safetensors"))]
        for study in ("study", "local")
    }
    assert len(set(weights["study"])) == 2
    assert weights["study"] == weights["local"]
