from types import SimpleNamespace

from bench.runs.progress import Progress


class Job:
    task = SimpleNamespace(recipe=SimpleNamespace(epochs=10), metric="map50")

    def __init__(self, label):
        self.label = label


def test_all_jobs_end_no_sooner_than_the_slowest_one(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr("bench.runs.progress.time", SimpleNamespace(monotonic=lambda: clock.now))
    progress, slow, fast = Progress(), Job("slow"), Job("fast")
    progress.expect({slow: 1, fast: 1})
    for job in (slow, fast):
        progress.started(job, "")
        progress.advanced(job, 0, 0, None)
    clock.now = 60
    progress.advanced(slow, 1, 1, None)
    progress.advanced(fast, 5, 5, None)
    assert capsys.readouterr().err.endswith("fast: epoch 5/10, 0:01:00 left; all jobs: about 0:09:00 left\n")
