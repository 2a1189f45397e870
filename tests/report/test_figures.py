import pytest

import screenbench
from screenbench.report.figures.canvas import Canvas


@pytest.fixture
def budget_curves(monkeypatch):
    """The lines of the budget figure's panel, in the screeners' order, as they are drawn."""
    curves, picture = [], Canvas.picture

    def spy(canvas, name, caption):
        if name == "budget":
            curves.extend(line.get_xydata() for line in canvas.panels[0].lines if line.get_drawstyle() == "steps-post")
        return picture(canvas, name, caption)

    monkeypatch.setattr(Canvas, "picture", spy)
    return curves


def test_a_budget_curve_shows_only_what_a_longer_ranking_would_confirm(tmp_path, budget_curves):
    design = {
        "n": 100,
        "d": 1000,
        "predictors": {"kind": "equicorrelated", "rho": 0.6},
        "coefficients": {"kind": "fixed", "values": [5] * 5},
        "noise": {"r2": 0.8},
    }
    screeners = ["lasso", {"method": "lasso", "max_size": 98, "label": "uncapped"}, "sis"]
    screenbench.run({"replications": 40, "designs": [design], "screeners": screeners}, out=tmp_path, jobs=1)
    capped, uncapped, sis = budget_curves
    assert 20 <= capped[-1, 0] < 40  # about the default max_size of 25
    assert sis[-1].tolist() == [1000, 100]
    for budget, coverage in capped:
        assert coverage == uncapped[uncapped[:, 0] <= budget][-1, 1]
    assert uncapped[-1, 1] > capped[-1, 1]
