"""Where the screeners in focus win, tie and lose."""

from collections.abc import Iterator
from dataclasses import replace

from screenbench.analysis.focus import Duel, duels, metric_for
from screenbench.analysis.results import Analysis
from screenbench.metrics.ranking import is_coverage
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Table
from screenbench.report.entries import cell_entry
from screenbench.report.wording import count, difference_heading, heading, listing, measure

_DESIGNS_NAMED = 12


def focus_blocks(results: Analysis, *, most_rows: int | None = None) -> Iterator[Block]:
    for label in results.manifest.report.focus:
        if label not in results.ranked:
            yield Paragraph(f"{label} is a reference, and so is not tested against any rival.")
            continue
        metric = metric_for(results, label)
        if not (found := list(duels(results, label, metric))):
            yield Paragraph(
                f"{label} cannot be set against a rival: there is no design on which both have finished fits."
            )
            continue
        screen = " A larger model covers more, so mind the sizes." * is_coverage(metric)
        yield Paragraph(
            f"{label} against the best rival on each design, by {measure(metric)}.{screen} "
            "A win or a loss is a paired test at 5%, Holm-adjusted over the rivals; the intervals are not adjusted. "
            "A tie may only mean too few replications."
        )
        if len(found) <= (most_rows or len(found)):
            own = heading(metric, results.metrics[metric].kind)
            headers = [
                "Design",
                own,
                "Size",
                "Best rival",
                "Its figure",
                "Its size",
                difference_heading(results.metrics[metric]),
                "Result",
            ]
            yield Table(headers, [_row(results, label, metric, duel) for duel in found])
        outcomes = {result: [duel for duel in found if duel.result == result] for result in ("wins", "ties", "loses")}
        yield Bullets([_summary(label, result, own) for result, own in outcomes.items()])


def _row(results: Analysis, label: str, metric: str, duel: Duel) -> list[Entry]:
    def figures(name: str) -> list[Entry]:
        cell = results.cells[duel.design][name]
        size = results.rows[cell]["model_size"]
        figure = replace(cell_entry(results, cell, metric), spread=(), mark="")
        return [figure, Entry(f"{size:.1f}", size, lower_is_better=True)]

    _, difference, low, high, _ = map(float, duel.test)
    whole, ends = ("+z.3g", "z.3g") if results.metrics[metric].kind == "mean" else ("+z.1f", "z.0f")
    lower = results.metrics[metric].better == "lower"
    gap = Entry(f"{difference:{whole}}", difference, (f"{low:{ends}}", f"{high:{ends}}"), lower_is_better=lower)
    result = Entry(duel.result, alert=duel.result == "loses")
    return [Entry(duel.design), *figures(label), Entry(duel.rival), *figures(duel.rival), gap, result]


def _summary(label: str, result: str, found: list[Duel]) -> str:
    names = listing([f"{duel.design} (against {duel.rival})" for duel in found], _DESIGNS_NAMED)
    return f"{label} {result} on {count(len(found), 'design')}: {names}." if found else f"{label} {result} on none."
