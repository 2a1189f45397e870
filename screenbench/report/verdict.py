"""The few sentences that open a report: who leads, on what, and at what cost. A tie is never told as a win."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

import numpy as np

from screenbench.analysis.contest import Contest, Lead
from screenbench.analysis.results import Analysis
from screenbench.analysis.standings import RATES, Standing
from screenbench.metrics.ranking import is_coverage
from screenbench.report.standings import pooled, pooled_entry
from screenbench.report.typeset import capitalised
from screenbench.report.wording import count, duration, is_percentage, listing, measure

_NEVER = {"correctly_fitted": "selected exactly the true model", "coverage": "kept every true variable"}


def verdict(results: Analysis) -> Iterator[str]:
    complete = [label for standing in results.standings for label in standing.contests["coverage"].labels]
    if not results.ranked:
        yield "A reference is never ranked, and there is no other screener."
        return
    if not complete:
        yield "No screener has a complete set of fits, so none can be ranked."
        return
    if unranked := [label for label in results.ranked if label not in complete]:
        yield f"What follows leaves out {listing(unranked)}, which did not complete every design."
    has_signal = any(map(results.has_signal, results.cells))
    for standing in results.standings:
        for metric in _told(standing, alone=len(results.standings) == 1):
            if standing.contests[metric].labels and (has_signal or metric != "coverage"):
                yield _sentence(results, standing, standing.contests[metric])
    errors = {
        d.name: "prediction_error" if d.response_family == "gaussian" else "test_deviance"
        for d in results.manifest.designs
    }
    leads = [results.leads[name][errors[name]] for name in results.distinct_designs if errors[name] in results.metrics]
    if contested := [lead for lead in leads if lead.marked or len(lead.leaders) > 1]:
        told = _lowest_error(contested[0]) if len(contested) == 1 else _lowest_errors(contested)
        yield f"Prediction: {told}{_set_aside(results)}"


def _set_aside(results: Analysis) -> str:
    """A mean over a few fits can flatter, so a contest does not let it lead."""
    found: dict[str, None] = {}
    for cells in results.cells.values():
        finished = {label: int(cells[label].finished.sum()) for label in results.ranked}
        found |= {label: None for label, count in finished.items() if 0 < count < max(finished.values()) / 2}
    return f" This sets {listing(list(found))} aside where under half as many fits finished." if found else ""


def _told(standing: Standing, *, alone: bool) -> list[str]:
    """Beside screens, a selector's coverage would only crowd the verdict, unless it gives the ranks."""
    if standing.kind != "selectors":
        return [standing.metric]
    return list(RATES if alone or standing.metric == "coverage" else RATES[:1])


def _sentence(results: Analysis, standing: Standing, contest: Contest) -> str:
    metric, apart = contest.metric.name, len(results.standings) > 1
    opening = capitalised(measure(metric)) + f" among the {standing.kind}" * apart
    if metric in _NEVER and not contest.means.any():
        other = " other" * (not apart and len(contest.labels) < len(results.manifest.screeners))
        return f"{opening}: {'none' if apart else f'no{other} screener'} ever {_NEVER[metric]}."
    used = len(results.designs_pooled_for(metric))
    which = "all designs" if used == len(results.cells) else f"{used} of the {len(results.cells)} designs"
    over = f"{',' * apart} over {which}" * (len(results.cells) > 1)
    aside = _sizes if is_coverage(metric) else _cost
    return f"{opening}{over}: {_lead(results, contest)} {aside(results, contest.lead)}".strip()


def _lead(results: Analysis, contest: Contest) -> str:
    (best, *tied), runner_up = contest.lead.leaders, contest.lead.runner_up
    unit = "%" * is_percentage(contest.metric.name, contest.metric.kind)
    what = {"correctly_fitted": " correctly fitted", "coverage": " coverage"}.get(contest.metric.name, "")
    figures = sorted(
        (pooled_entry(results, contest.metric, label) for label in contest.lead.leaders), key=attrgetter("value")
    )
    span = " to ".join(dict.fromkeys([figures[0].text, figures[-1].text])) + unit + what
    if runner_up is None:
        return (
            f"these replications do not separate any screener from the best ({span})."
            if tied
            else f"{best} has {span}."
        )
    second = f"{runner_up} with {pooled_entry(results, contest.metric, runner_up).text}{unit}"
    merits = dict(zip(contest.labels, contest.merits, strict=True))
    if any(merits[label] < merits[runner_up] for label in tied):  # to say that it shares the lead would read as false
        own, *others = (pooled_entry(results, contest.metric, label).text + unit for label in contest.lead.leaders)
        unclear = listing([f"{label} ({text})" for label, text in zip(tied, others, strict=True)])
        return f"{best} has {own}{what}, which is clearly ahead of {second}, but not of {unclear}."
    if tied:
        return f"{listing(contest.lead.leaders)} share the lead, with {span}; next is {second}."
    return f"{best} leads with {span}, ahead of {second}."


def _cost(results: Analysis, lead: Lead) -> str:
    times = {label: pooled(results, label, "seconds") for label in lead.leaders}
    medians = {label: float(np.median(values)) for label, values in times.items() if values.size}
    if not medians:
        return ""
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
    if not means:
        return ""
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
