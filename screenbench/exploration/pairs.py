"""Any two methods' predictions, set against each other."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtr, stdtrit

from screenbench._base.arrays import Floats
from screenbench.analysis.paired import holm
from screenbench.exploration.explore import Findings
from screenbench.exploration.held_out import CLEAR, LOSSES, HeldOut
from screenbench.exploration.wording import MEASURES
from screenbench.report.document import Pairs, PairTest, Paragraph, Section
from screenbench.report.pairs import TITLE

_KEY = (
    "The difference is the first less the second, with a paired t interval and two-sided p over the samples, or their "
    "groups. The adjusted p allows for all pairs by Holm's method. One is named as better where it is clearly so, "
    f"as in the verdict: at a one-sided p below {CLEAR}."
)


def method_pairs(found: Findings) -> Iterator[Section]:
    """One section, if two methods were scored."""
    kinds = {"Cross-validation": found.validated, "New samples": found.tested}
    scopes = {name: scores for name, scores in kinds.items() if scores and scores.measures}
    if not scopes:
        return
    first = next(iter(scopes.values()))
    labels = sorted(
        (label for label in first.measures if label != found.nothing), key=lambda label: -first.merit(label)
    )
    if len(labels) > 1:
        own = first.measures[labels[0]]
        measures = [name for name in dict.fromkeys([first.leading, *own]) if name != "rmse"]  # whose test is R²'s
        tests = np.array([[_tests(scores, labels, name) for scores in scopes.values()] for name in measures])
        block = Pairs(
            labels, [MEASURES[name] for name in measures], list(scopes), "Scored on", tests, (labels[0], labels[1])
        )
        yield Section(TITLE, [block, Paragraph(_KEY)])


def _tests(scores: HeldOut, labels: list[str], measure: str) -> Floats:
    tests = PairTest(*np.transpose([_test(scores, *pair, measure) for pair in itertools.combinations(labels, 2)]))
    known = ~np.isnan(tests.p)
    tests.adjusted[known] = holm(tests.p[known])
    return np.column_stack(tests)


def _test(scores: HeldOut, first: str, second: str, measure: str) -> PairTest:
    if not all(measure in scores.measures.get(label, ()) for label in (first, second)):
        return PairTest()
    gap = scores.difference(first, second, measure)
    if math.isnan(gap.value + gap.error):
        return PairTest(gap.value)
    value, freedom = round(gap.value, 9), len(gap.influence) - 1  # two methods with one model differ only by rounding
    half, p = stdtrit(freedom, 0.975) * round(gap.error, 9), 2 * stdtr(freedom, -abs(value) / max(gap.error, 1e-9))
    better = np.sign(value) * (-1 if measure in LOSSES else 1) * (p < 2 * CLEAR)
    return PairTest(value, value - half, value + half, p, better=better)
