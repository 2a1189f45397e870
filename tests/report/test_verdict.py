import re

import numpy as np
import pytest

import screenbench
from screenbench import Selection


def off_by(errors):
    """A screener of the one true column, whose estimate is off by an amount that depends on the design's n."""

    def screener(data):
        coef = np.zeros(data.d)
        coef[0] = (3 + errors[data.n - 20]) * data.scales[0]
        return Selection([0], [0], coef)

    return screener


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    # `a` wins three designs and `b` one; `b` and `c` share two; all tie in four.
    errors = {
        "c": [9, 9, 9, 9, 1, 1, 1, 1, 1, 1],
        "b": [9, 9, 9, 1, 1, 1, 1, 1, 1, 1],
        "a": [1, 1, 1, 9, 9, 9, 1, 1, 1, 1],
    }
    design = {"d": 5, "coefficients": {"kind": "fixed", "values": [3]}, "grid": {"n": list(range(20, 30))}}
    screeners = [{"method": off_by(values), "label": label} for label, values in errors.items()]
    spec = {"replications": 20, "designs": [design], "screeners": screeners}
    return screenbench.run(spec, out=tmp_path_factory.mktemp("verdict"), jobs=1)


def test_clear_wins_shared_leads_and_ties_are_counted_apart(results):
    assert (
        "Prediction: a clearly has the lowest error in 3 of 10 designs, and the runner-up, b, in 1. "
        "The lead is shared in 2 designs by b and c. All tie in 4 designs."
    ) in " ".join(repr(results).split())


def test_equal_model_sizes_have_no_winner(results):
    assert "Each leader keeps 1.0 variables" in " ".join(repr(results).split())


def test_a_column_where_all_tie_has_no_bold(results):
    designs = (results.folder / "report.md").read_text().partition("## Designs")[2].partition("## Methods")[0]
    sections = re.split(r"^### ", designs, flags=re.MULTILINE)
    assert ["**" in section for section in sections] == [False] + [True] * 6 + [False] * 4


def right_in(replications):
    seen = {}
    return lambda data: [0] if seen.setdefault(data.response[0], len(seen)) in replications else [1]


def test_one_that_trails_the_runner_up_is_not_said_to_share_the_lead(tmp_path):
    # `best` beats `close` by 8 to 0, and `other` only by 20 to 10.
    hits = {"best": range(30), "close": range(22), "other": range(20, 40)}
    design = {"n": 20, "d": 5, "coefficients": {"kind": "fixed", "values": [3]}}
    screeners = [{"method": right_in(own), "label": label} for label, own in hits.items()]
    results = screenbench.run({"replications": 40, "designs": [design], "screeners": screeners}, out=tmp_path, jobs=1)
    assert (
        "best has 75.0% correctly fitted, which is clearly ahead of close with 55.0%, but not of other (50.0%)."
    ) in " ".join(repr(results).split())
