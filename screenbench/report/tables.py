"""The tables of each design, with all its metrics, and of published figures."""

import math
from collections.abc import Sequence

from screenbench.analysis.published import Reproduction
from screenbench.analysis.results import Analysis
from screenbench.analysis.summary import has_inclusions
from screenbench.metrics.builtin import PERCENTAGES, applies
from screenbench.metrics.linked import NEAR_METRICS
from screenbench.metrics.ranking import coverage_name, inclusion_name
from screenbench.report import wording
from screenbench.report.cautions import notes
from screenbench.report.document import Entry, Table
from screenbench.report.entries import ABSENT, cell_entry, failed_entry, marks_key, near_key
from screenbench.report.wording import MISSING, percent
from screenbench.store.manifest import DesignEntry

MAIN_METRICS = ("coverage", "correct_zeros", "incorrect_zeros", "correctly_fitted", "model_size", "seconds")
_ON_A_FILE = ("coverage", "near_coverage", "fdp", "near_fdp", "correctly_fitted", "model_size", "seconds")
_INCLUSIONS_SHOWN = 15


def key(results: Analysis, mark: str = "Bold") -> str:
    return (
        "Brackets hold 95% Wilson intervals and parentheses Monte Carlo standard errors. Time is the median for one "
        f"fit. {near_key(results, results.metrics)}{marks_key(results, mark)}"
    )


def asked_for(results: Analysis, designs: Sequence[DesignEntry]) -> list[str]:
    """The metrics that the scenario names or adds."""
    report, added = results.manifest.report, results.manifest.plugin_metrics
    ranking = [report.rank_by] * any(applies(report.rank_by, design.response_family) for design in designs)
    return [*filter(None, ranking), *map(coverage_name, report.coverage_at), *(m.name for m in added)]


def main_metrics(results: Analysis, design: DesignEntry) -> list[str]:
    tests = ("test_auc", "test_concordance", "test_error_rate", "test_deviance")
    headline = [name for name in tests if applies(name, design.response_family)][:1]
    # Among linked columns, the share of zeros that are correct says little.
    usual = _ON_A_FILE if design.is_from_file else MAIN_METRICS
    return list(dict.fromkeys([*usual, *headline, *asked_for(results, [design])]))


def main_table(results: Analysis, design: DesignEntry) -> Table:
    table = _metric_table(results, design, main_metrics(results, design))
    remarks = [notes(results, cell) for cell in results.cells[design.name].values()]
    if not any(remarks):
        return table
    rows = [[*row, Entry(text, alert=True)] for row, text in zip(table.rows, remarks, strict=True)]
    return Table([*table.headers, "Notes"], rows)


def further_tables(results: Analysis, design: DesignEntry) -> list[Table]:
    shown = [*main_metrics(results, design), *(() if design.is_from_file else NEAR_METRICS)]
    further = [name for name in results.metrics if name not in shown and applies(name, design.response_family)]
    parts = ([name for name in further if _is_of_fit(name) == side] for side in (False, True))
    return [_metric_table(results, design, part) for part in parts if part]


def _is_of_fit(name: str) -> bool:
    """As against the metrics of selection."""
    return name.startswith(("estimation_", "prediction_", "relative_", "test_"))


def inclusion_tables(results: Analysis, design: DesignEntry) -> list[Table]:
    """One, if there are a few true variables."""
    cells = results.cells[design.name]
    first = next(iter(cells.values()))
    if not has_inclusions(first) or not 1 < first.true_count <= _INCLUSIONS_SHOWN:
        return []
    places = range(first.true_count)
    rates = {label: [results.rows[cell][inclusion_name(k)] for k in places] for label, cell in cells.items()}
    headers = [f"x{j}" for j in first.true_columns] if first.true_columns else [f"No. {k + 1}" for k in places]
    rows = [[Entry(label), *(Entry(percent(rate), rate) for rate in own)] for label, own in rates.items()]
    named = "by its column, from 0" if first.true_columns else "in the order of their columns"
    return [Table(["Screener", *headers], rows, f"How often each true variable is selected (%), {named}.")]


def _metric_table(results: Analysis, design: DesignEntry, names: Sequence[str]) -> Table:
    rows = [
        [Entry(label), *(cell_entry(results, cell, name) for name in names), failed_entry(cell.failed)]
        for label, cell in results.cells[design.name].items()
    ]
    kinds = [results.metrics[name].kind for name in names]
    headers = [
        wording.heading(n, kind) + " [5%, 95%]" * (kind == "quantiles") for n, kind in zip(names, kinds, strict=True)
    ]
    return Table(["Screener", *headers, "Failed"], rows)


def published_table(found: Sequence[Reproduction]) -> Table:
    rows = []
    for item in found:
        percentage = item.is_rate or item.printed.column in PERCENTAGES
        places = 3 if item.printed.column == "correct_zeros" else 1 if percentage or "_q" in item.printed.column else 2
        low, high = (max(item.low, 0), min(item.high, 100)) if percentage else (item.low, item.high)
        reach = () if item.agrees is None else tuple(f"{end:.{places}f}".replace("inf", "∞") for end in (low, high))
        places = wording.percent_places(item.value, places) if percentage else places
        rows.append(
            [
                Entry(item.cell.design.name),
                Entry(item.printed.screener),
                Entry(wording.title(item.printed.column) + (" (%)" if percentage else "")),
                Entry(f"{item.printed.value:g}", item.printed.value),
                ABSENT if math.isnan(item.value) else Entry(f"{item.value:.{places}f}", item.value, reach),
                Entry({True: "agrees", False: "differs", None: MISSING}[item.agrees], alert=item.agrees is False),
                failed_entry(item.cell.failed),
            ]
        )
    sources = {item.printed.source: dict[str, None]() for item in found}
    for item in found:
        sources[item.printed.source][item.cell.design.base_name] = None
    cited = [
        f"{source} (for {wording.listing(list(own))})" if len(sources) > 1 else source
        for source, own in sources.items()
    ]
    return Table(
        ["Design", "Screener", "Metric", "Printed", "Ours [95% interval]", "Verdict", "Failed"],
        rows,
        "Printed and reproduced figures.",
        stubs=3,
        notes=f"Source: {'; '.join(cited)}. A figure agrees if the gap is within the 95% Monte Carlo error of both "
        "studies, plus the printed rounding.",
    )
