import math

import numpy as np
import pytest

import screenbench
from helpers import small_scenario, standard_problem
from screenbench import InputError, screen
from screenbench._base.formula import Formula
from screenbench.scenario.load import load_scenario


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["n-1", "n − 1", " N - 1 "], lambda n, d: n - 1),
        (["n/log n", "n / log(n)", "n/logn", "n/ln(n)"], lambda n, d: n / math.log(n)),
        (["2n/log n", "2*n/log(n)", "2 × n / log n", "2(n/log n)"], lambda n, d: 2 * n / math.log(n)),
        (["sqrt(d)", "√d", "d^0.5", "d**(1/2)"], lambda n, d: math.isqrt(d)),
        (["n/(4 log n)", "n/4/log n"], lambda n, d: n / 4 / math.log(n)),
        (["n log n", "nlogn"], lambda n, d: n * math.log(n)),
        (["min(n - 1, ceil(d / 7))"], lambda n, d: min(n - 1, -(-d // 7))),
        (["d - n - 2^2^0 + 3"], lambda n, d: d - n + 1),
        (["floor(log2(d)) + ceil(log10(n))"], lambda n, d: d.bit_length() - 1 + len(str(n - 1))),
        (["0.29 n"], lambda n, d: 29 * n // 100),
    ],
)
def test_formulas_are_read_as_papers_write_them(texts, value):
    for n, d in [(100, 10_000), *np.random.default_rng(0).integers(4, 5000, (20, 2)).tolist()]:
        assert {Formula(text).at(n=n, d=d) for text in texts} == {math.floor(value(n, d))}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n/2 log n", "add brackets"),
        ("log 2n", "add brackets"),
        ("sqrt(p)", "the number of columns is d"),
        ("sqr(d)", "did you mean 'sqrt'"),
        ("n/(log n", "'\\)' is missing"),
        ("n-", "missing at the end"),
        ("__import__('os')", "'_' is out of place"),
        ("n-100", "greater than or equal to 1, not -40, from n-100 at n = 60"),
        ("n/(n-60)", "no value at n = 60"),
        ("d^d^d", "no value"),
        ("(" * 200 + "n", "more than 100 characters"),
    ],
)
def test_a_bad_formula_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        screen(*standard_problem(), "sis", size=text)


def test_every_stage_and_fold_has_the_whole_problems_sizes():
    seen = set()

    def spy(data, size=1):
        seen.add(size)
        return range(size)

    X, y = standard_problem()
    screen(
        X, y, "sis", size="n-1", then={"method": "stability", "draws": "n/30", "base": {"method": spy, "size": "d/n"}}
    )
    assert seen == {5}
    assert len(screen(X, y, "omp", criterion="none", max_size="sqrt(d)").support) == 17


def test_a_scenario_works_them_out_for_each_design(tmp_path):
    design = {"d": "10n", "coefficients": {"kind": "random_positions", "size": "n/10"}, "grid": {"n": [20, 40]}}
    scenario = small_scenario([{"method": "sis", "size": "n-1"}], designs=[design])
    summary = screenbench.run(scenario, tmp_path, jobs=1).summary
    assert summary[["d", "model_size"]].to_numpy().tolist() == [[200, 19], [400, 39]]
    assert load_scenario(scenario).designs[1].design.spec()["coefficients"]["size"] == 4
