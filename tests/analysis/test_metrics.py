import numpy as np
import pandas as pd
import pytest
from scipy import stats

import screenbench
from screenbench import Selection


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def known(data):
        coef = np.zeros(data.d)
        coef[[0, 5, 6]] = np.array([2.0, 1, -2]) * data.scales[[0, 5, 6]]
        return Selection([0, 5, 6], [5, 0, 6, 9, 1], coef)

    design = {"n": 30, "d": 12, "coefficients": {"kind": "fixed", "values": [3, -2]}}
    designs = [
        {**design, "name": "two", "grid": {"noise.sigma": [2]}},
        {**design, "name": "null", "coefficients": "none"},
        {**design, "name": "curved", "mean": {"kind": "additive", "shapes": ["square"]}},
    ]
    spec = {
        "replications": 40,
        "designs": designs,
        "screeners": [known, "omp", {"method": lambda y: [1], "label": "one"}],
    }
    return screenbench.run(spec, out=tmp_path_factory.mktemp("metrics"), jobs=1)


def row(results, design, screener):
    return results.summary.set_index(["design", "screener"]).loc[design, screener]


def test_each_metric_by_hand(results):
    expected = {
        "coverage": 0,
        "correct_zeros": 80,
        "incorrect_zeros": 50,
        "correctly_fitted": 0,
        "model_size": 3,
        "false_positives": 2,
        "fdp": 2 / 3,
        "f1": 0.4,
        "min_model_size_q50": 5,
        "estimation_error": np.sqrt(1 + 4 + 1 + 4),
        "noise.sigma": 2,
    }
    found = row(results, "two (noise.sigma=2)", "known")
    assert found[list(expected)].to_dict() == pytest.approx(expected)
    assert 10 < found["prediction_error"] < 11.5  # 10, and the intercept's error


def test_undefined_metrics_are_missing(results):
    assert row(results, "null", "omp")[["incorrect_zeros", "f1"]].isna().all()
    assert row(results, "curved", "omp")[["estimation_error", "prediction_error"]].isna().all()
    assert row(results, "two (noise.sigma=2)", "one").filter(like="min_model_size").isna().all()


def test_the_summary_is_that_of_the_fits_and_both_match_their_files(results):
    fits, found = results.fits.query("design == 'null' and screener == 'omp'"), row(results, "null", "omp")
    interval = stats.binomtest(int((fits["correctly_fitted"] == 100).sum()), 40).proportion_ci(method="wilson")
    assert (found["correctly_fitted_low"], found["correctly_fitted_high"]) == pytest.approx(100 * np.array(interval))
    assert found["prediction_error_se"] == pytest.approx(stats.sem(fits["prediction_error"]))
    assert found["seconds"] == fits["seconds"].median()
    for name in ("summary", "fits", "comparisons"):
        frame = getattr(screenbench.load(results.folder), name).select_dtypes("number")
        pd.testing.assert_frame_equal(
            pd.read_csv(results.folder / f"{name}.csv")[frame.columns], frame, check_dtype=False
        )


def test_comparisons_name_the_better_screener(results):
    found = results.comparisons.query("design.str.startswith('two') and metric == 'coverage'").set_index(
        ["first", "second"]
    )
    assert found["better"].to_dict() == {("known", "omp"): "omp", ("known", "one"): "", ("omp", "one"): "omp"}


def test_a_design_with_no_signal_adds_nothing_to_pooled_coverage(results):
    assert row(results, "null", "one")["coverage"] == 100
    assert results.pooled("coverage", ["one"]).mean("one") == 0
