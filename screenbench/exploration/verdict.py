"""The findings in a few plain sentences."""

import math
from collections.abc import Callable

from screenbench.exploration.clusters import Cluster
from screenbench.exploration.explore import Findings
from screenbench.exploration.held_out import HeldOut
from screenbench.exploration.significance import LEVEL
from screenbench.exploration.wording import MEASURES, measure_entry, p_text
from screenbench.report.wording import count, listing

_SHOWN = 6

Name = Callable[[int], str]


def verdict(found: Findings, name: Name) -> list[str]:
    best = _best(found, found.validated)
    sentences = [
        _prediction(found, found.validated, best, "In cross-validation"),
        _new_samples(found, best),
        _significance(found, name),
        _stand_ins(found),
    ]
    return list(filter(None, sentences))


def _predicts(found: Findings) -> bool:
    """Whether the best method, or ridge, clearly beats the model with no features."""
    scores = found.validated
    rivals = [label for label in (_best(found, scores), found.ridge) if scores and label in scores.measures]
    return any(scores and label and scores.clearly_beats(label, found.nothing) for label in rivals)


def _best(found: Findings, scores: HeldOut | None) -> str | None:
    """Of the methods that select something. Among equals, the one with the fewest features."""
    labels = [label for label, answer in found.answers.items() if answer.order and scores and label in scores.measures]
    return max(labels, key=lambda k: (scores and round(scores.merit(k), 9), -len(found.answers[k].order)), default=None)


def _prediction(found: Findings, scores: HeldOut | None, best: str | None, where: str) -> str:
    if scores is None or not scores.measures:
        return ""
    floor = _floor(found, scores)
    if scores.merit(found.nothing) == -math.inf:
        return f"{where}, there are too few cases or events to judge the predictions."
    has_ridge = found.ridge in scores.measures
    dense = f"Ridge regression on all the features has {_figure(scores, found.ridge)}" if has_ridge else ""
    chosen = best and f"{best}, with {count(len(found.answers[best].order), 'feature')}, has {_figure(scores, best)}"
    if best and scores.clearly_beats(best, found.nothing):
        text = f"{where}, selected features predict clearly better than {floor}: {chosen}."
        if not has_ridge:
            return text
        better, worse = scores.clearly_beats(found.ridge, best), scores.clearly_beats(best, found.ridge)
        relation = "clearly better" if better else "clearly worse" if worse else "not clearly different"
        return f"{text} {dense}, which is {relation}."
    if has_ridge and scores.clearly_beats(found.ridge, found.nothing):
        text = f"{where}, no selection predicts clearly better than {floor}{f': {chosen}' if chosen else ''}."
        return f"{text} {dense}, which is clearly better, so the signal may be spread over many features."
    figures = " ".join(f"{part}." for part in (chosen and f"The best selection, {chosen}", dense) if part)
    return f"{where}, nothing predicts clearly better than {floor}. {figures}".strip()


def _floor(found: Findings, scores: HeldOut) -> str:
    if found.dataset.keep.size:
        return f"the kept columns alone ({_figure(scores, found.nothing, error=False)})"
    if scores.leading == "deviance":
        return f"the mean ({_figure(scores, found.nothing, error=False)})"
    return "the mean" if scores.leading == "r2" else "chance"


def _figure(scores: HeldOut, label: str, *, error: bool = True) -> str:
    estimate = scores.measures[label][scores.leading]
    entry = measure_entry(scores.leading, estimate)
    return f"{MEASURES[scores.leading]} {entry.text}" + f" ± {entry.detail.strip('()')}" * (
        error and bool(entry.detail)
    )


def _new_samples(found: Findings, best: str | None) -> str:
    """For the method that cross-validation chose, where that is possible: the best on these would be flattered."""
    if found.new is None or found.tested is None:
        return ""
    if not found.tested.measures:
        return f"Predicted {count(len(found.new.values), 'new sample')}, with too few known responses to score."
    best = best if best in found.tested.measures else _best(found, found.tested)
    text = _prediction(found, found.tested, best, f"On {count(len(found.new.known), 'new sample')}")
    if shared := _shared_samples(found):
        return f"{text} But {shared:,} of them have the name or group of a sample of the data, and may not be new."
    return text


def _shared_samples(found: Findings) -> int:
    dataset, new, shared = found.dataset, found.new, set[int]()
    assert new is not None
    for ours, theirs in ((dataset.features.table.row_labels, new.ids), (dataset.group_labels, new.groups)):
        if ours is not None and theirs is not None:
            seen, names = {str(ours[row]) for row in dataset.features.rows.tolist()}, list(map(str, theirs))
            counts_rows = names in (list(map(str, range(start, start + len(names)))) for start in (0, 1))
            shared |= set() if counts_rows else {k for k in new.known.tolist() if names[k] in seen}
    return len(shared)


def _significance(found: Findings, name: Name) -> str:
    if found.evidence is None:
        return ""
    level, clusters = (
        f"significant at {LEVEL:.0%}, allowing for all {found.screened:,} screened",
        found.significant,
    )
    if not clusters:
        hope = " So there is a signal, but these data cannot say which features carry it." if _predicts(found) else ""
        return f"No feature is {level}.{hope}"

    def claim(cluster: Cluster) -> str:
        stand_ins = " or a near-duplicate" if cluster.others else ""
        return f"{name(cluster.leader)}{stand_ins} (p {p_text(found.p(cluster.members), relation=True)})"

    subject = "One feature is" if len(clusters) == 1 else f"{len(clusters):,} features are"
    caution = "A feature that is correlated with the real cause can take its place"
    if found.echoes:
        echoes = listing([name(cluster.leader) for cluster in found.echoes], _SHOWN)
        caution += f", as {echoes} may have: significant too, but not needed beside {'those' if clusters[1:] else 'it'}"
    return f"{subject} {level}: {listing([*map(claim, clusters)], _SHOWN)}. {caution}."


def _stand_ins(found: Findings) -> str:
    """Of the significant features or, failing those, of all the selected ones, if they predict."""
    names, clusters = found.dataset.features.names, found.significant
    clusters = clusters or (found.clusters if found.validated is None or _predicts(found) else [])
    sets = [listing([names[j] for j in cluster.members], 4) for cluster in clusters if cluster.others]
    if not sets:
        return ""
    more = f"; and {count(len(sets) - 3, 'more such set')}" if len(sets) > 3 else ""
    return (
        f"These near-duplicates merely stand in for each other, so do not single one out: {'; '.join(sets[:3])}{more}."
    )
