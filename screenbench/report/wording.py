"""Numbers and lists as they are written in reports."""

import math
from collections.abc import Sequence

from screenbench.metrics.builtin import PERCENTAGES
from screenbench.metrics.ranking import coverage_name
from screenbench.report.typeset import joined
from screenbench.store.manifest import DesignEntry, Manifest, MetricEntry

MISSING = "–"
AS_LINEAR = "As linear: the screener took the response as plain numbers, and its selection was then refitted."
_TITLES = {
    "fdp": "FDP",
    "near_fdp": "Near FDP",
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
    if column.startswith(coverage_name("")):  # whose formula keeps its case
        return f"Coverage at {column.removeprefix(coverage_name(''))}"
    return _TITLES.get(column) or column.replace("_", " ").capitalize()


def measure(column: str) -> str:
    """The same within a sentence."""
    text = {"correctly_fitted": "Exact recovery", "seconds": "Time"}.get(column) or title(column)
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def is_percentage(name: str, kind: str) -> bool:
    return kind == "rate" or name in PERCENTAGES


def heading(column: str, kind: str) -> str:
    return title(column) + " (%)" * is_percentage(column, kind)


def difference_heading(metric: MetricEntry) -> str:
    return "Larger less smaller (% of replications) [95%]" if metric.kind == "quantiles" else "Difference [95%]"


def percent_places(value: float, places: int = 1) -> int:
    """Enough decimal places that a percentage shows as 0 or 100 only if it is."""
    while places < 8 and 0 < value < 100 and not 0 < round(value, places) < 100:
        places += 1
    return places


def percent(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.{percent_places(value)}f}"


def fixed(value: float, places: int, *, is_percentage: bool) -> str:
    """To so many places. What would wrongly show as 0, or as 100%, is given as a bound."""
    step = 10.0**-places
    if value > 0 and round(value, places) == 0:
        return f"<{step:.{places}f}"
    if is_percentage and value < 100 and round(value, places) == 100:
        return f">{100 - step:.{places}f}"
    return f"{value:z.{places}f}"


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


def replications_text(manifest: Manifest, designs: Sequence[DesignEntry] = ()) -> str:
    low, high = (end(map(manifest.replications_of, designs or manifest.designs)) for end in (min, max))
    return count(high, "replication") if low == high else f"{low:,} to {high:,} replications"


def listing(names: Sequence[str], most: int = 6, last: str = "and") -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return joined([joined(shown[:-1]), *shown[-1:]], f" {last} ")
