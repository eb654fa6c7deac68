"""Keeping a results folder's table of contents, truth and pooled predictions in step with its jobs."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from filelock import FileLock, Timeout
from PIL import Image

from bench.data.images import load_image
from bench.data.photos import Photo
from bench.data.work import in_threads
from bench.errors import InputError
from bench.files import atomic, fingerprint, slug, write_text
from bench.runs.job import Job, digest_images
from bench.runs.records import STUDY_FILE, THUMBNAIL_DIGEST, DataRecord, Row, StudyRecord, load_study, save
from bench.size import Size
from bench.suite.plan import Plan

_THUMBNAIL = Size(512, 512)


def study_lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock")


@contextmanager
def claimed(folder: Path, say: Callable[[str], None]) -> Iterator[None]:
    """Be the only writer of a results folder. The system releases the lock however we end."""
    lock = study_lock(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Another run is writing to {folder}. Waiting for it to end.")
        lock.acquire()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder with --out.") from error
    try:
        for leftover in folder.glob("runs/**/.partial-*"):
            leftover.unlink()
        yield
    finally:
        lock.release()
        if not any(path.name != ".lock" for path in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)  # a refused run leaves nothing behind


class Study:
    """The results folder of a plan. The caller must have `claimed` it."""

    def __init__(self, plan: Plan, say: Callable[[str], None]) -> None:
        assert plan.data
        self._plan, self._folder, self._data = plan, plan.results, plan.data
        self._causes: dict[str, str] = {}
        self._jobs_by_row: dict[tuple[str, int], list[Job]] = {}
        for job in plan.jobs:
            self._jobs_by_row.setdefault((job.candidate.name, job.task.seed), []).append(job)
        self._digests = {"train": fingerprint([plan.digests(fold) for fold in plan.data.folds])}
        for name, parts in plan.held_out.items():
            self._digests[name] = fingerprint([plan.truth[name], *map(digest_images, parts)])
        earlier = load_study(self._folder) if (self._folder / STUDY_FILE).is_file() else None
        self._kept = self._rows_to_keep(earlier, say) if earlier and plan.request.is_partial else []
        self._write_truth(earlier.digests if earlier else {})
        self._thumbnails = self._write_thumbnails(say)
        self.save()

    def record_failure(self, job: Job, cause: str) -> None:
        self._causes[job.fingerprint] = cause

    def save(self) -> None:
        plan, data, first = self._plan, self._data, self._data.folds[0]
        rows = [*self._kept, *(self._row(jobs) for jobs in self._jobs_by_row.values())]
        listed = [choice.name for choice in plan.suite.models] if self._kept else []
        order = list(dict.fromkeys([*listed, *(row.name for row in rows)]))
        record = StudyRecord(
            name=plan.name,
            suite=shareable(plan.suite.model_dump(mode="json")),
            metric=plan.suite.metric,
            quick=plan.request.quick,
            data=DataRecord(
                name=data.name,
                classes=data.classes,
                images={"train": len(first.train), "val": len(first.val), "test": len(first.test)},
                train_counts=_count_by_class(first.train, data.classes),
                folds=len(data.folds),
                notes=data.notes,
                credit=data.credit,
                synthetic=data.synthetic,
            ),
            truth={name: f"truth/{name}.json" for name in plan.truth},
            digests=self._digests,
            thumbnails=self._thumbnails,
            rows=sorted(rows, key=lambda row: (order.index(row.name), row.seed)),
        )
        save(self._folder / STUDY_FILE, record)

    def _rows_to_keep(self, earlier: StudyRecord, say: Callable[[str], None]) -> list[Row]:
        """Finished rows that were not asked for this time, if they can share a table with those that were."""
        same = {name for name, digest in self._digests.items() if earlier.digests.get(name) == digest}
        identities = {name: _identity(jobs) for (name, _), jobs in self._jobs_by_row.items()}
        kept = []
        for row in earlier.rows:
            if row.status != "done" or (row.name, row.seed) in self._jobs_by_row:
                continue
            if not same >= {"train", "val", "test"}:
                say(f"{row.name} seed {row.seed} leaves the table until it is run again, because the data changed.")
            elif identities.get(row.name, row.identity) != row.identity:
                say(f"{row.name} seed {row.seed} leaves the table until it is run again with the new settings.")
            elif not all((self._folder / path).is_file() for path in row.predictions.values()):
                say(f"{row.name} seed {row.seed} leaves the table until it is run again, having no predictions here.")
            else:
                predictions = {name: path for name, path in row.predictions.items() if name in same}
                kept.append(row.model_copy(update={"predictions": predictions}))
        return kept

    def _write_truth(self, earlier: dict[str, str]) -> None:
        paths = {name: self._folder / "truth" / f"{name}.json" for name in self._plan.truth}
        stale = [name for name, path in paths.items() if earlier.get(name) != self._digests[name] or not path.is_file()]
        if stale:
            # First, so that old rows are never seen beside new truth.
            (self._folder / "scores.csv").unlink(missing_ok=True)
            (self._folder / STUDY_FILE).unlink(missing_ok=True)
        for name in stale:
            write_text(paths[name], json.dumps(self._plan.truth[name]))

    def _write_thumbnails(self, say: Callable[[str], None]) -> dict[str, str]:
        def thumbnail(photo: Photo) -> tuple[str, str]:
            relative = f"thumbnails/{photo.digest[:THUMBNAIL_DIGEST]}.jpg"
            if not (self._folder / relative).is_file():
                with atomic(self._folder / relative) as partial:
                    Image.fromarray(load_image(photo.path, _THUMBNAIL)[0]).save(partial, quality=85)
            return photo.name, relative

        photos = [photo for fold in self._data.folds for photo in fold.test]
        return dict(in_threads(thumbnail, photos, "Making thumbnails", say))

    def _row(self, jobs: list[Job]) -> Row:
        first, candidate = jobs[0], jobs[0].candidate
        cause = next((self._causes[job.fingerprint] for job in jobs if job.fingerprint in self._causes), "")
        is_done = not cause and all(job.is_done for job in jobs)
        return Row(
            name=candidate.name,
            model=shareable(candidate.choice.model),
            adapter=candidate.definition.adapter,
            seed=first.task.seed,
            recipe=candidate.shareable_recipe,
            options=candidate.choice.options,
            leak=candidate.choice.leak,
            identity=_identity(jobs),
            status="failed" if cause else "done" if is_done else "pending",
            cause=cause,
            runs=[self._relative(job.folder.path) for job in jobs],
            predictions={name: self._relative(self._pooled(jobs, name)) for name in first.held_out if is_done},
            latency=next(reversed(first.latencies()), None) if is_done else None,
        )

    def _pooled(self, jobs: list[Job], name: str) -> Path:
        parts = [job.predictions(name) for job in jobs]
        if len(parts) == 1:
            return parts[0]
        key = fingerprint([self._relative(part) for part in parts])
        path = self._folder / "pooled" / f"{slug(jobs[0].candidate.name)}-seed{jobs[0].task.seed}-{name}-{key}.json"
        if not path.is_file():
            write_text(path, json.dumps([found for part in parts for found in json.loads(part.read_bytes())]))
        return path

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def _count_by_class(photos: list[Photo], classes: list[str]) -> dict[str, tuple[int, int]]:
    labels = [photo.counted for photo in photos]
    images, objects = Counter(chain.from_iterable(map(set, labels))), Counter(chain.from_iterable(labels))
    return {name: (images[label], objects[label]) for label, name in enumerate(classes)}


def _identity(jobs: list[Job]) -> str:
    return fingerprint([[{**job.inputs, "seed": None}, job.task.recipe.nms_iou] for job in jobs])


def shareable(value: Any, key: str = "") -> Any:
    """A suite's values with each absolute path cut down to its last part."""
    if isinstance(value, dict):
        return {name: shareable(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [shareable(item, key) for item in value]
    if isinstance(value, str) and key not in ("name", "title", "description", "groups"):
        path = value.removeprefix("suite:")
        if PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute():
            return PureWindowsPath(path).name
    return value
