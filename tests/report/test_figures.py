import io
import itertools

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imread

import screenbench
from screenbench.report.figures import lettering
from screenbench.report.figures.axes import log_axis
from screenbench.report.figures.canvas import Canvas
from screenbench.report.figures.layout import Layout
from screenbench.report.figures.style import Palette, house_style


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


def test_no_colour_repeats_and_lines_differ_without_it():
    labels = [f"s{k}" for k in range(60)]
    styles = [*map(Palette(labels, references=["s3"]).line, labels)]
    assert len({to_hex(style["color"]) for style in styles}) == 60
    assert len({(style["marker"], style.get("markerfacecolor")) for style in styles[:27]}) == 27
    assert len({(style["marker"], style.get("markerfacecolor"), style.get("linestyle")) for style in styles}) == 60


def test_a_logarithmic_axis_always_has_a_few_ticks():
    rng, axis = np.random.default_rng(0), Figure().add_subplot().xaxis
    for low, ratio in zip(10 ** rng.uniform(-5, 5, 300), [1, *10 ** rng.exponential(1, 299)], strict=True):
        log_axis(axis, low, low * ratio)
        (start, end), ticks = axis.get_view_interval(), axis.get_majorticklocs()
        assert 2 <= ((start <= ticks) & (ticks <= end)).sum() <= 5


def test_screeners_with_equal_results_do_not_hide_each_other(tmp_path, monkeypatch):
    markers, picture = {}, Canvas.picture

    def spy(canvas, name, caption):
        lines = [line for line in canvas.panels[0].lines if line.get_marker() not in ("None", "none")]
        markers[name] = [line.get_transform().transform(line.get_xydata()) * 72 / canvas.figure.dpi for line in lines]
        return picture(canvas, name, caption)

    monkeypatch.setattr(Canvas, "picture", spy)
    design = {"name": "a", "d": 10, "coefficients": {"kind": "fixed", "values": [9]}, "grid": {"n": [40, 80]}}
    screenbench.run(
        {"replications": 3, "designs": [design], "screeners": ["omp", "forward", "lasso"]}, tmp_path, jobs=1
    )
    for first, second in itertools.combinations(markers["grid_a_coverage"], 2):
        assert first[:, 1].tolist() == second[:, 1].tolist()
        assert np.abs(first[:, 0] - second[:, 0]).min() > 2.5


def drawn(title):
    with house_style():
        return imread(io.BytesIO(Canvas(Layout([title], "x")).picture("name", "").png))


def test_chinese_labels_are_drawn_in_a_font_that_has_them():
    if not lettering._font_with("正"):
        pytest.skip("no Chinese font is installed")
    first, second = drawn("正交"), drawn("追踪")
    assert not np.array_equal(first, second)  # as empty boxes would be
    assert not np.array_equal(first, drawn("[U+6B63][U+4EA4]"))


def test_a_character_that_no_font_has_is_written_as_its_code_point(monkeypatch):
    monkeypatch.setattr(lettering, "_font_with", lambda character: "STIXGeneral" * character.isascii())
    assert np.array_equal(drawn("a正"), drawn("a[U+6B63]"))
