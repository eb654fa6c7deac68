"""The one latency timer."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice

import numpy as np

IMAGES = 8  # timed in each turn
_WARM_UP_CALLS, _MOST_CALLS = 3, 96


def side_by_side[T](
    contenders: Mapping[str, Callable[[T], object]], images: Sequence[T], enough_seconds: float = 1.0
) -> dict[str, tuple[float, float]]:
    """Each contender's median and 95th percentile in milliseconds, one image a call.

    They take turns, so that a busy machine slows them alike, until one has been timed for long or often enough.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    while all(sum(each) < enough_seconds and len(each) < _MOST_CALLS for each in times.values()):
        for name, call in contenders.items():
            # In each turn if there are several, since the last one's threads may still be spinning.
            warm_up = _WARM_UP_CALLS if len(contenders) > 1 or not times[name] else 0
            for number, image in enumerate(islice(cycle(images), warm_up + IMAGES)):
                began = time.perf_counter()
                call(image)
                if number >= warm_up:
                    times[name].append(time.perf_counter() - began)
    return {name: tuple((1000 * np.percentile(each, [50, 95])).tolist()) for name, each in times.items()}
