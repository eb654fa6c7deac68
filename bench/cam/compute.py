"""Having workers make the maps and measures that some figures lack."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bench.cam.store import Column, Sheet
from bench.data.work import now_and_then
from bench.errors import InputError
from bench.files import fresh_log
from bench.runs.executor import call
from bench.runs.stored import StoredRun


@dataclass(eq=False)
class Order:
    """All that is wanted of one model, so that its columns share their passes."""

    run: StoredRun
    columns: list[Column] = field(default_factory=list)
    shown: dict[str, list[Column]] = field(default_factory=dict)  # by a photo's digest, the maps to keep
    measured: list[Column] = field(default_factory=list)


def missing_orders(sheets: Iterable[Sheet]) -> list[Order]:
    orders: dict[str, Order] = {}
    planned: set[Path] = set()

    def is_new(path: Path) -> bool:
        is_known = path in planned or path.is_file()
        planned.add(path)
        return not is_known

    for sheet in sheets:
        for column in (column for column in sheet.columns if not sheet.has(column)):
            order = orders.setdefault(column.model, Order(column.run))
            order.columns.append(column)
            for shot in sheet.shots:
                if is_new(column.map_file(shot.digest)):
                    order.shown.setdefault(shot.digest, []).append(column)
            if sheet.measured and is_new(column.measure_file):
                order.measured.append(column)
    return list(orders.values())


def compute(
    orders: list[Order], paths: dict[str, Path], device: str, say: Callable[[str], None], fail: Callable[[str], None]
) -> None:
    """`fail` gets the cause of each model's failure. If it returns, the other models go on."""
    together: list[Order] = []
    groups = [together]
    for order in orders:
        try:
            if order.run.definition().plugins:
                groups.append([order])  # two runs' copies of one plugin would register the same names twice
            else:
                together.append(order)
        except InputError as error:
            fail(str(error))
    for waiting in groups:
        while waiting and (failure := _call(waiting, paths, device, say)):
            fail(failure[1])
            waiting = [order for order in waiting if order is not failure[0] and not _is_done(order)]


def _is_done(order: Order) -> bool:
    maps = [column.map_file(digest) for digest, columns in order.shown.items() for column in columns]
    others = [column.about_file for column in order.columns] + [column.measure_file for column in order.measured]
    return all(path.is_file() for path in maps + others)


def _call(
    orders: list[Order], paths: dict[str, Path], device: str, say: Callable[[str], None]
) -> tuple[Order, str] | None:
    """The order that failed, with the cause."""
    reached, say_at_times = orders[0], now_and_then(say)

    def on_progress(state: list[int]) -> None:
        nonlocal reached
        reached = orders[state[0]]
        if state[1]:
            say_at_times(f"  {reached.run.row.name}: {state[1]:,} of {state[2]:,} photos")

    say(f"Making heatmaps of {', '.join(order.run.row.name for order in orders)}")
    log = fresh_log("heatmaps", reached.run.results)
    answer = call("bench.cam.worker:make_maps", (orders, paths, device), log, on_progress)
    return None if answer.kind == "result" else (reached, f"{reached.run.row.name}: {answer.value}")
