"""A comparison in words and tables, for a pull request."""

import math
import pathlib
from collections.abc import Sequence

import numpy as np

from screenbench.leaderboard.entry import Entry as BoardEntry
from screenbench.leaderboard.gate import Change, Comparison
from screenbench.leaderboard.times import quick_fit_ratios, total_ratios
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Section, Table
from screenbench.report.wording import MISSING, count, listing, percent

_CHANGES_SHOWN = 60
_METRICS = {
    "coverage": "coverage (%)",
    "correctly_fitted": "correctly fitted (%)",
    "missed": "true variables missed",
    "false_positives": "false positives",
    "failed_fits": "failed fits",
    "time": "relative time",
    "vanished": "the screener has vanished",
}


def check_summary(comparison: Comparison) -> Section:
    before, after = comparison.before, comparison.after
    designs = len(next(iter(comparison.compared.values()), []))
    facts = [
        f"Compared with {before.title}: {count(len(comparison.compared), 'screener')} on "
        f"{count(designs, 'design')}, with identical data."
    ]
    if comparison.not_comparable:
        facts.append(
            "Not comparable, being new, removed, or changed in design, seed or replications: "
            f"{listing(comparison.not_comparable)}."
        )
    if added := [label for label in after.screeners if label not in before.screeners]:
        facts.append(f"New, and so not compared: {listing(added)}.")
    if altered := [label for label in comparison.compared if before.screeners[label] != after.screeners[label]]:
        facts.append(f"Parameters changed: {listing(altered)}.")
    if comparison.ungated_because:
        facts.append(f"Time is shown but not gated, because {comparison.ungated_because}.")
    elif before.busy or after.busy:
        facts.append("The machine was busy during a run, so a larger slowdown is allowed.")
    blocks: list[Block] = [Bullets(facts)]
    if comparison.changes:
        changes = sorted(comparison.changes, key=lambda change: change.verdict != "regression")
        blocks.append(changes_table(changes[:_CHANGES_SHOWN]))
        blocks += (
            [Paragraph(f"{len(changes) - _CHANGES_SHOWN} more are not shown.")] if len(changes) > _CHANGES_SHOWN else []
        )
    if comparison.compared:
        blocks.append(_overview(comparison))
    return Section(f"Leaderboard check of {after.scenario}: {_outcome(comparison)}", blocks)


def _outcome(comparison: Comparison) -> str:
    if comparison.passed:
        return "passed"
    if not comparison.compared:
        return "failed, since nothing could be compared"
    if comparison.regressions:
        return f"failed, with {count(len(comparison.regressions), 'regression')}"
    return f"failed, since no loss of accuracy can show in fewer than {comparison.replications_needed} replications"


def no_entries_summary(entry: BoardEntry, board: pathlib.Path) -> Section:
    advice = Paragraph(f"{board} has no entries. Add the first with: screenbench leaderboard record DIR")
    return Section(f"Leaderboard check of {entry.scenario}: failed, since nothing could be compared", [advice])


def changes_table(changes: Sequence[Change]) -> Table:
    def number(change: Change, value: float) -> Entry:
        text = MISSING if math.isnan(value) else percent(value) if "%" in _METRICS[change.metric] else f"{value:.3g}"
        return Entry(text, value)

    rows = [
        [
            Entry(change.screener),
            Entry(change.design),
            Entry(_METRICS[change.metric]),
            number(change, change.before),
            number(change, change.after),
            Entry(MISSING if math.isnan(change.p) else f"{change.p:.2g}", change.p),
            Entry(change.verdict, alert=change.verdict == "regression"),
        ]
        for change in changes
    ]
    return Table(["Screener", "Design", "Metric", "Before", "After", "Adjusted p", "Verdict"], rows)


def _overview(comparison: Comparison) -> Table:
    rows = []
    for label, cells in comparison.compared.items():
        row = [Entry(label)]
        for metric in ("coverage", "correctly_fitted"):
            then, now = (
                np.mean([outcomes.values[metric].mean() if outcomes.complete else math.nan for outcomes in side])
                for side in ([old for _, old, _ in cells], [new for _, _, new in cells])
            )
            row.append(Entry(percent(now) if then == now else f"{percent(then)} → {percent(now)}", now))
        total, quick = (
            np.concatenate([f(old, new) for _, old, new in cells]) for f in (total_ratios, quick_fit_ratios)
        )
        ratios = total if total.size else quick
        ratio = math.exp(ratios.mean()) if ratios.size else math.nan
        regressed = any(change.screener == label for change in comparison.regressions)
        rows.append(
            [
                *row,
                Entry(f"×{ratio:.2f}" if ratios.size else MISSING, ratio),
                Entry("regression" if regressed else "ok" if comparison.can_fail(label) else "too few replications"),
            ]
        )
    return Table(["Screener", "Coverage (%)", "Correctly fitted (%)", "Time", "Status"], rows)
