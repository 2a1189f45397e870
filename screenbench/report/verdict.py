"""The few sentences that open a report: who leads, on what, and at what cost."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from screenbench.analysis.contest import Contest
from screenbench.analysis.results import Results
from screenbench.report.tables import pooled
from screenbench.report.wording import count, duration, listing, percent


def verdict(results: Results) -> Iterator[str]:
    fitted, coverage = results.overall["correctly_fitted"], results.overall["coverage"]
    if not fitted.labels:
        yield "No screener has a complete set of fits, so none can be ranked."
        return
    if unranked := [entry.label for entry in results.manifest.screeners if entry.label not in fitted.labels]:
        yield f"What follows leaves out {listing(unranked)}, which did not complete every design."
    other = " other" if unranked else ""
    over = " over all designs" if len(results.cells) > 1 else ""
    if fitted.means.max() == 0:
        yield f"Exact recovery: no{other} screener ever selected exactly the true model."
    else:
        yield f"Exact recovery{over}: {_lead(fitted, 'correctly fitted')} {_cost(results, fitted)}"
    if coverage.means.max() == 0:
        yield f"Coverage: no{other} screener ever kept every true variable."
    elif any(cell.true_count for cell in results.all_cells):
        sizes = {label: pooled(results, label, "model_size") for label in coverage.lead.leaders}
        smallest = min((label for label in sizes if sizes[label].size), key=lambda label: sizes[label].mean())
        who = "It keeps" if len(sizes) == 1 else f"Of these, {smallest} has the smallest models:"
        yield f"Coverage{over}: {_lead(coverage, 'coverage')} {who} {sizes[smallest].mean():.1f} variables on average."
    yield from _prediction(results)


def _lead(result: Contest, what: str) -> str:
    best, *tied = result.lead.leaders
    rate = f"{percent(result.mean(best))}% {what}"
    if len(result.labels) == 1:
        return f"{best} has {rate}."
    if not tied:
        runner_up = str(result.lead.runner_up)
        return f"{best} leads with {rate}, ahead of {runner_up} with {percent(result.mean(runner_up))}%."
    lowest = percent(min(map(result.mean, tied)))
    span = rate if rate.startswith(lowest + "%") else f"{lowest} to {rate}"
    if len(tied) + 1 == len(result.labels):
        return f"these replications do not separate any screener from the best ({span})."
    return f"{listing(result.lead.leaders)} share the lead, with {span}."


def _cost(results: Results, result: Contest) -> str:
    times = {label: pooled(results, label, "seconds") for label in result.lead.leaders}
    medians = {label: float(np.median(values)) for label, values in times.items() if values.size}
    fastest, slowest = min(medians, key=medians.__getitem__), max(medians, key=medians.__getitem__)
    if fastest == slowest:
        return f"A fit by {fastest} takes {duration(medians[fastest])}."
    return (
        f"Among them, a fit takes from {duration(medians[fastest])} ({fastest}) to "
        f"{duration(medians[slowest])} ({slowest})."
    )


def _prediction(results: Results) -> Iterator[str]:
    contests = [by_metric["prediction_error"] for by_metric in results.contests.values()]
    contests = [result for result in contests if len(result.labels) > 1]
    if not any(result.beats.any() for result in contests):
        return
    leads = Counter(label for result in contests for label in result.lead.leaders)
    most = max(leads.values())
    best = [label for label, designs in leads.items() if designs == most]
    where = f"in {most} of {count(len(contests), 'design')}"
    yield (
        f"Prediction: {listing(best)} {'has' if len(best) == 1 else 'have'} the lowest error, or one not "
        f"separable from it, {where}."
    )
