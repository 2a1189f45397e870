"""Where the screeners in focus win, tie and lose."""

from collections.abc import Iterator

from screenbench.analysis.focus import Duel, duels, metric_for
from screenbench.analysis.results import Analysis
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Table
from screenbench.report.wording import count, listing, percent, title

_DESIGNS_NAMED = 12


def focus_blocks(results: Analysis, *, most_rows: int | None = None) -> Iterator[Block]:
    for label in results.manifest.report.focus:
        metric = metric_for(results, label)
        if not (found := list(duels(results, label, metric))):
            yield Paragraph(
                f"{label} cannot be set against a rival: there is no design on which both have finished fits."
            )
            continue
        screen = " It keeps far more variables than are true, so mind the sizes." * (metric == "coverage")
        yield Paragraph(
            f"{label} against the best rival on each design, by {'coverage' if screen else 'exact recovery'}.{screen} "
            "A win or a loss is a paired test at 5%, Holm-adjusted over the rivals; the intervals are not adjusted. "
            "A tie may only mean too few replications."
        )
        if len(found) <= (most_rows or len(found)):
            headers = ["Design", f"{title(metric)} (%)", "Size", "Best rival", "Its rate (%)", "Its size"]
            yield Table(
                [*headers, "Difference [95%]", "Result"], [_row(results, label, metric, duel) for duel in found]
            )
        outcomes = {result: [duel for duel in found if duel.result == result] for result in ("wins", "ties", "loses")}
        yield Bullets([_summary(label, result, own) for result, own in outcomes.items()])


def _row(results: Analysis, label: str, metric: str, duel: Duel) -> list[Entry]:
    def figures(name: str) -> list[Entry]:
        row = results.rows[results.cells[duel.design][name]]
        return [Entry(percent(row[metric]), row[metric]), Entry(f"{row['model_size']:.1f}", row["model_size"])]

    _, difference, low, high, _ = map(float, duel.test)
    gap = Entry(f"{difference:+z.1f}", difference, (f"{low:z.0f}", f"{high:z.0f}"))
    result = Entry(duel.result, alert=duel.result == "loses")
    return [Entry(duel.design), *figures(label), Entry(duel.rival), *figures(duel.rival), gap, result]


def _summary(label: str, result: str, found: list[Duel]) -> str:
    names = listing([f"{duel.design} (against {duel.rival})" for duel in found], _DESIGNS_NAMED)
    return f"{label} {result} on {count(len(found), 'design')}: {names}." if found else f"{label} {result} on none."
