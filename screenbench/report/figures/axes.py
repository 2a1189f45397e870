"""Scales, with ticks that can be read."""

import math
from collections.abc import Sequence

from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

_MOST_TICKS = 5


def _set(axis: Axis, **values: object) -> None:
    axis.axes.set(**{f"{axis.axis_name}{key}": value for key, value in values.items()})  # type: ignore[attr-defined]


def set_ticks(axis: Axis, ticks: Sequence[float]) -> None:
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:zg}".replace("-", "−")))


def percent_axis(axis: Axis) -> None:
    set_ticks(axis, [0, 25, 50, 75, 100])
    _set(axis, lim=(-5, 105))


def linear_axis(axis: Axis, low: float, high: float, *, margin: float = 0.05, integer: bool = False) -> None:
    room = margin * (high - low) or max(0.1 * abs(low), 1 if integer or not low else 0)
    low, high = low - room, high + room
    ticks = MaxNLocator(_MOST_TICKS, steps=[1, 2, 2.5, 5, 10], integer=integer).tick_values(low, high)
    set_ticks(axis, [tick for tick in ticks if low <= tick <= high])
    _set(axis, lim=(low, high))


def log_axis(axis: Axis, low: float, high: float, *, margin: float = 0.06) -> None:
    """A logarithmic scale over this range, with a few round ticks written as plain numbers."""
    room = max((high / low) ** margin, 1.15)
    low, high = low / room, high * room
    _set(axis, scale="log", lim=(low, high))
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high]
        if len(ticks) <= _MOST_TICKS:
            break
    if len(ticks) < 3 and high < 5 * low:  # too narrow a range for round logarithms
        ticks = [tick for tick in MaxNLocator(4, min_n_ticks=3).tick_values(low, high) if low <= tick <= high]
    set_ticks(axis, ticks[:: math.ceil(len(ticks) / _MOST_TICKS)])
