"""The findings in a few plain sentences."""

import math
from collections.abc import Callable

import numpy as np

from screenbench.exploration.clusters import Cluster
from screenbench.exploration.explore import Findings
from screenbench.exploration.held_out import CLEAR, HeldOut
from screenbench.exploration.significance import LEVEL, MOST_ALONE
from screenbench.exploration.wording import MEASURES, measure_entry, p_text
from screenbench.report.wording import count, listing

_SHOWN, _FEW = 6, 20

Name = Callable[[int], str]


def verdict(found: Findings, name: Name) -> list[str]:
    best = _best(found, found.validated)
    sentences = [
        "" if found.answers else "Every method failed.",
        _prediction(found, found.validated, best, "In cross-validation"),
        _new_samples(found, best),
        _significant(found, name) if found.significant else _none_significant(found, name),
        _stand_ins(found),
    ]
    return list(filter(None, sentences))


def _best(found: Findings, scores: HeldOut | None) -> str | None:
    """Of the methods that select something. Among equals, the one with the fewest features."""
    labels = [label for label, answer in found.answers.items() if answer.order and scores and label in scores.measures]
    return max(labels, key=lambda k: (scores and round(scores.merit(k), 9), -len(found.answers[k].order)), default=None)


def _p_anything(found: Findings, scores: HeldOut | None, best: str | None) -> float:
    """The less of the best method's and ridge's, against the model with no features."""
    rivals = [label for label in (best, found.ridge) if scores and label and label in scores.measures]
    return min((scores.p_predicts(label, found.nothing) for label in rivals if scores), default=1.0)


def _prediction(found: Findings, scores: HeldOut | None, best: str | None, where: str) -> str:
    if scores is None or found.nothing not in scores.measures:
        return ""
    if scores.merit(found.nothing) == -math.inf:
        return f"{where}, the response varies too little to judge the predictions."
    floor, has_ridge = _floor(found, scores), found.ridge in scores.measures
    dense = f"Ridge regression on all the features has {_figure(scores, found.ridge)}" if has_ridge else ""
    chosen = best and f"{best}, with {count(len(found.answers[best].order), 'feature')}, has {_figure(scores, best)}"
    if best and scores.p_predicts(best, found.nothing) < CLEAR:
        text = f"{where}, selected features predict clearly better than {floor}: {chosen}."
        if not has_ridge:
            return text
        better, worse = (scores.p_better(*pair) < CLEAR for pair in ((found.ridge, best), (best, found.ridge)))
        relation = "clearly better than" if better else "clearly worse than" if worse else "not clearly different from"
        return f"{text} {dense}, which is {relation} that."
    p = _p_anything(found, scores, best)
    figures = [f"{part}." for part in (chosen and f"The best selection, {chosen}", dense) if part]
    if p < CLEAR:
        opening = f"{where}, only ridge regression predicts clearly better than {floor}"
        spread = ", so the signal may be spread over many features" * bool(found.answers and scores.folds is not None)
        return " ".join([f"{opening}{spread}.", *figures])
    units = len(scores.measures[found.nothing][scores.leading].influence)
    if p < LEVEL:
        few = f"too few independent samples ({units:,})"
        return " ".join([f"{where}, there are {few} to tell whether anything predicts better than {floor}.", *figures])
    few = f", but with only {units} independent samples even a strong signal can be missed" * (units < _FEW)
    return " ".join([f"{where}, nothing predicts clearly better than {floor}{few}.", *figures])


def _floor(found: Findings, scores: HeldOut) -> str:
    if found.dataset.keep.size:
        return f"the kept columns alone ({_figure(scores, found.nothing, error=False)})"
    if scores.leading == "deviance":
        return f"the mean ({_figure(scores, found.nothing, error=False)})"
    return "the mean" if scores.leading == "r2" else "chance"


def _figure(scores: HeldOut, label: str, *, error: bool = True) -> str:
    estimate = scores.measures[label][scores.leading]
    entry, shows_error = measure_entry(scores.leading, estimate), error and estimate.error > 0
    return f"{MEASURES[scores.leading]} {entry.text}" + f" ± {entry.detail.strip('()')}" * shows_error


def _new_samples(found: Findings, preferred: str | None) -> str:
    """For the method that cross-validation preferred, where that is possible: the best on these would be flattered."""
    new, scores = found.new, found.tested
    if new is None or scores is None:
        return ""
    useful = [found.ridge, *(label for label, answer in found.answers.items() if answer.order)]
    blocked = [label for label in useful if label not in scores.predictors or np.isnan(scores.predictors[label]).any()]
    if blocked == useful:
        return "No model could predict the new samples, since they lack features that each one needs."
    gap = f" They lack features, so there are no predictions from {listing(blocked)}." if blocked else ""
    if not scores.measures:
        return f"Predicted {count(len(new.values), 'new sample')}, with too few known responses to score.{gap}"
    best = preferred if preferred in scores.measures else _best(found, scores)
    groups = f" in {len(set(np.take(new.groups, new.known))):,} groups" if new.groups else ""
    text = _prediction(found, scores, best, f"On {count(len(new.known), 'new sample')}{groups}") + gap
    if best != preferred and len(useful) - len(blocked) > 2:
        text += " That method is the best on these very samples, which flatters it."
    if shared := _shared_samples(found):
        text += f" But {shared:,} of them have the name or group of a sample of the data, and may not be new."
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


def _level(found: Findings) -> str:
    return f"at {LEVEL:.0%}, allowing for all {found.screened:,} screened"


def _significant(found: Findings, name: Name) -> str:
    def claim(cluster: Cluster) -> str:
        stand_ins = " or a near-duplicate" if cluster.others else ""
        return f"{name(cluster.leader)}{stand_ins} (p {p_text(found.p(cluster.members), relation=True)})"

    text = f"Significant {_level(found)}: {listing([*map(claim, found.significant)], _SHOWN)}."
    if not found.echoes:
        return f"{text} A feature that is correlated with the real cause can take its place."
    echoes, many = listing([name(cluster.leader) for cluster in found.echoes], _SHOWN), len(found.echoes) > 1
    those = "those" if found.significant[1:] else "that"
    verbs = "are too, but add" if many else "is too, but adds"
    return f"{text} {echoes} {verbs} nothing to {those}, and may merely stand in."


def _none_significant(found: Findings, name: Name) -> str:
    if found.evidence is None:
        return ""
    text = f"No feature is significant {_level(found)}, in a cautious test of what each adds to the others."
    p = _p_anything(found, found.validated, _best(found, found.validated))
    if found.alone and (p < LEVEL or found.validated is None):
        number = f"{'at least ' * (len(found.alone) > MOST_ALONE / 2)}{len(found.alone):,}"
        those = f"{number} are, led by {name(found.alone[0])}" if found.alone[1:] else f"{name(found.alone[0])} is"
        return f"{text} Tested one at a time, {those}; but these data cannot say which are needed."
    return text + " So these data cannot say which features carry the signal." * (p < CLEAR)


def _stand_ins(found: Findings) -> str:
    """Of the significant features or, failing those, of all the selected ones, if they predict."""
    predicts = found.validated is None or _p_anything(found, found.validated, _best(found, found.validated)) < CLEAR
    names, clusters = found.dataset.features.names, found.significant or (found.clusters if predicts else [])
    sets = [listing([names[j] for j in cluster.members], 4) for cluster in clusters if cluster.others]
    if not sets:
        return ""
    more = f"; and {count(len(sets) - 3, 'more such set')}" if len(sets) > 3 else ""
    which = "These near-duplicates" if found.significant else "Some selected features have near-duplicates, which"
    return f"{which} merely stand in for each other, so do not single one out: {'; '.join(sets[:3])}{more}."
