"""Numbers and lists as they are written in reports."""

import math
from collections.abc import Sequence

from screenbench.metrics.builtin import PERCENTAGES
from screenbench.store.manifest import Manifest

MISSING = "–"
AS_LINEAR = "As linear: the screener took the response as plain numbers, and its selection was then refitted."
_TITLES = {
    "fdp": "FDP",
    "f1": "F1",
    "seconds": "Time (ms)",
    "test_auc": "Test AUC",
    "familywise_error": "Family-wise error",
}


def title(column: str) -> str:
    """A metric's name, or one of its quantile columns, as a heading."""
    name, _, suffix = column.rpartition("_q")
    if suffix.isdigit():
        return f"{title(name)}, {int(suffix)}% quantile"
    return _TITLES.get(column) or column.replace("_", " ").capitalize()


def is_percentage(name: str, kind: str) -> bool:
    return kind == "rate" or name in PERCENTAGES


def percent_places(value: float, places: int = 1) -> int:
    """Enough decimal places that a percentage shows as 0 or 100 only if it is."""
    while places < 8 and 0 < value < 100 and not 0 < round(value, places) < 100:
        places += 1
    return places


def percent(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.{percent_places(value)}f}"


def significant(value: float) -> str:
    """Three significant digits, or the whole integer part."""
    if math.isnan(value):
        return MISSING
    if value == 0 or not 1e-4 <= abs(value) < 1e7:
        return f"{value:.3g}"
    return f"{value:.{significant_places(value)}f}"


def significant_places(value: float) -> int:
    return max(0, 2 - math.floor(math.log10(abs(value)))) if value and math.isfinite(value) else 2


def interval(low: float, high: float) -> tuple[str, str]:
    """A rate's interval, rounded outwards to whole percentages."""
    return str(math.floor(low + 1e-9)), str(math.ceil(high - 1e-9))


def duration(seconds: float) -> str:
    return f"{significant(seconds)} s" if seconds >= 1 else f"{significant(1000 * seconds)} ms"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def replications_text(manifest: Manifest) -> str:
    low, high = (end(map(manifest.replications_of, manifest.designs)) for end in (min, max))
    return count(high, "replication") if low == high else f"{low:,} to {high:,} replications"


def listing(names: Sequence[str], most: int = 6) -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
