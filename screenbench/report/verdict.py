"""The few sentences that open a report: who leads, on what, and at what cost. A tie is never told as a win."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from screenbench.analysis.contest import Contest, Lead
from screenbench.analysis.results import Analysis
from screenbench.report.tables import pooled
from screenbench.report.wording import count, duration, listing, percent


def verdict(results: Analysis) -> Iterator[str]:
    fitted, coverage = results.overall["correctly_fitted"], results.overall["coverage"]
    if not fitted.labels:
        yield "No screener has a complete set of fits, so none can be ranked."
        return
    rivals = [entry.label for entry in results.manifest.screeners if not entry.reference]
    if unranked := [label for label in rivals if label not in fitted.labels]:
        yield f"What follows leaves out {listing(unranked)}, which did not complete every design."
    other = " other" if len(fitted.labels) < len(results.manifest.screeners) else ""
    over = " over all designs" if len(results.cells) > 1 else ""
    if fitted.means.max() == 0:
        yield f"Exact recovery: no{other} screener ever selected exactly the true model."
    else:
        yield f"Exact recovery{over}: {_lead(fitted, 'correctly fitted')} {_cost(results, fitted.lead)}"
    if coverage.means.max() == 0:
        yield f"Coverage: no{other} screener ever kept every true variable."
    elif any(cell.true_count for cell in results.all_cells):
        yield f"Coverage{over}: {_lead(coverage, 'coverage')} {_sizes(results, coverage.lead)}"
    errors = {
        d.name: "prediction_error" if d.response_family == "gaussian" else "test_deviance"
        for d in results.manifest.designs
    }
    leads = [results.leads[name][errors[name]] for name in results.distinct_designs if errors[name] in results.metrics]
    if contested := [lead for lead in leads if lead.marked or len(lead.leaders) > 1]:
        yield f"Prediction: {_lowest_error(contested[0]) if len(contested) == 1 else _lowest_errors(contested)}"


def _lead(result: Contest, what: str) -> str:
    (best, *tied), runner_up = result.lead.leaders, result.lead.runner_up
    rate = f"{percent(result.mean(best))}% {what}"
    lowest = percent(min(map(result.mean, result.lead.leaders)))
    span = rate if rate.startswith(lowest + "%") else f"{lowest} to {rate}"
    if runner_up is None:
        return (
            f"these replications do not separate any screener from the best ({span})."
            if tied
            else f"{best} has {rate}."
        )
    second = f"{runner_up} with {percent(result.mean(runner_up))}%"
    if tied:
        return f"{listing(result.lead.leaders)} share the lead, with {span}; next is {second}."
    return f"{best} leads with {rate}, ahead of {second}."


def _cost(results: Analysis, lead: Lead) -> str:
    times = {label: pooled(results, label, "seconds") for label in lead.leaders}
    medians = {label: float(np.median(values)) for label, values in times.items() if values.size}
    fastest, slowest = min(medians, key=medians.__getitem__), max(medians, key=medians.__getitem__)
    if fastest == slowest:
        return f"A fit by {fastest} takes {duration(medians[fastest])}."
    return (
        f"Among the leaders, a fit takes from {duration(medians[fastest])} ({fastest}) to "
        f"{duration(medians[slowest])} ({slowest})."
    )


def _sizes(results: Analysis, lead: Lead) -> str:
    sizes = {label: pooled(results, label, "model_size") for label in lead.leaders}
    means = {label: round(float(values.mean()), 1) for label, values in sizes.items() if values.size}
    low, high = min(means.values()), max(means.values())
    if low == high:
        return f"{lead.leaders[0] if len(sizes) == 1 else 'Each leader'} keeps {low:.1f} variables on average."
    fewest, most = (listing([label for label in means if means[label] == size], 3) for size in (low, high))
    return f"The leaders keep from {low:.1f} variables on average ({fewest}) to {high:.1f} ({most})."


def _lowest_error(lead: Lead) -> str:
    if not lead.marked:
        return "these replications do not separate any screener's error from the lowest."
    if len(lead.leaders) == 1:
        return f"{lead.leaders[0]} has the lowest error, ahead of {lead.runner_up}."
    return f"{listing(lead.leaders)} share the lowest error; next is {lead.runner_up}."


def _lowest_errors(leads: list[Lead]) -> str:
    """Over several designs: the clear wins, the shared leads and the ties of all, each counted apart."""
    lowest = Counter(lead.leaders[0] for lead in leads)
    wins = Counter(lead.leaders[0] for lead in leads if len(lead.marked) == 1)
    shared = Counter(tuple(sorted(lead.marked)) for lead in leads if len(lead.marked) > 1)
    ties = sum(not lead.marked for lead in leads)
    if ties == len(leads):
        return f"in none of the {len(leads)} designs is any screener's error separable from the lowest."
    seconds = [lead.runner_up for lead in leads if lead.runner_up]
    labels = dict.fromkeys([*(label for lead in leads for label in lead.leaders), *seconds])
    first, second, *_ = sorted(labels, key=lambda label: (-wins[label], -lowest[label]))

    sentences = [
        f"{first} clearly has the lowest error in {wins[first]} of {len(leads)} designs, and "
        f"{'the runner-up, ' + second + ',' if wins[second] < wins[first] else second} in {wins[second] or 'none'}."
        if wins
        else f"no screener clearly has the lowest error in any of the {len(leads)} designs."
    ]
    if others := wins.total() - wins[first] - wins[second]:
        sentences.append(f"Others clearly have it in {others}.")
    if shared:
        [(group, times)] = shared.most_common(1)
        who = f" by {listing(group)}" if times == shared.total() else f" (by {listing(group)} in {times})"
        sentences.append(f"The lead is shared in {count(shared.total(), 'design')}{who}.")
    if ties:
        sentences.append(f"All tie in {count(ties, 'design')}.")
    return " ".join(sentences)
