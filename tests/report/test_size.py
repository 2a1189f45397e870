import re
import tracemalloc

import pandas as pd
import pytest

import screenbench
from screenbench import InputError
from screenbench.api.run import preview
from screenbench.runner.plan import make_plan
from screenbench.scenario.load import load_scenario


def scenario(designs, screeners):
    design = {"d": 50, "coefficients": {"kind": "fixed", "values": [3]}, "grid": {"n": list(range(20, 20 + designs))}}
    methods = [{"method": "sis", "size": k + 1, "label": f"s{k}"} for k in range(screeners)]
    return {"replications": 2, "designs": [design], "screeners": methods}


def test_the_tests_of_all_pairs_are_written_out_and_not_kept(tmp_path):
    screenbench.run(scenario(6, 40), out=tmp_path, jobs=1)
    results = screenbench.load(tmp_path)
    assert len(results.rows) == 240
    tracemalloc.start()
    assert "Coverage over all designs" in repr(results)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    written = pd.read_csv(tmp_path / "comparisons.csv", keep_default_na=False)
    assert len(written) == 6 * 14 * 40 * 39 // 2
    assert kept < 16 * len(written)  # far less than the eight numbers of each row
    pd.testing.assert_frame_equal(written, results.comparisons, check_dtype=False)


def test_reports_are_counted_before_any_fit(tmp_path, monkeypatch):
    spec = scenario(200, 100)
    assert re.search(
        r"reports: about 0\.[5-9]\d GB of memory", preview(make_plan(load_scenario(spec), tmp_path, fresh=False), 1)
    )
    monkeypatch.setattr("screenbench.runner.plan.available_memory", lambda: 500_000_000)
    with pytest.raises(InputError, match=r"the reports need about 0\.\d GB of memory"):
        screenbench.run(spec, out=tmp_path)
    assert not (tmp_path / "results.sqlite").exists()
