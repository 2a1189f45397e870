"""Inputs that break comparable tools, for every built-in screener."""

import numpy as np
import pandas as pd
import pytest

from helpers import MADE, TRUE, real_data, rss, standard_problem
from screenbench import InputError, screen
from screenbench_methods import screenbench_screeners

pytestmark = pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")

SCREENERS = {screener.name: screener for screener in screenbench_screeners()}
SPECS = [
    *({"method": name} for name in SCREENERS),
    *({"method": "one_step", "penalty": penalty} for penalty in ("lasso", "mcp", "bridge")),
    *({"method": "isis", "variant": variant} for variant in ("residual", "projected")),
    {"method": "sis", "then": "scad"},
]
PATHS = [spec for spec in SPECS if SCREENERS[spec["method"]].is_path]
NEED_MORE_SAMPLES = (
    "kendall",
    "sirs",
    "qasis",
    "stability",
    "multi_split",
    "resampled_sis",
)  # four give ties, or halves of two
DETERMINISTIC = [spec for spec in SPECS if not SCREENERS[spec["method"]].randomised]


def each(specs):
    return pytest.mark.parametrize("spec", specs, ids=["-".join(spec.values()) for spec in specs])


def support(X, y, spec, **more):
    return screen(X, y, spec, **more).support.tolist()


@each(SPECS)
def test_units_and_offsets_of_columns_do_not_matter(spec):
    X, y = standard_problem()
    expected = support(X, y, spec)
    assert support(X * np.where(np.arange(300) < 10, 100, 1), y, spec) == expected
    assert support(X + 1e6, y, spec) == expected


@each(SPECS)
def test_an_offset_as_large_as_a_timestamp_does_not_matter(spec):
    for seed in range(5):
        X, y = standard_problem(seed)
        X = np.round(10 * X)
        before, after = screen(X, y, spec), screen(X + 1.7e12, y, spec)
        assert after.support.tolist() == before.support.tolist()
        np.testing.assert_allclose(after.coef, before.coef, atol=1e-9)


def test_plugins_get_centred_columns_whatever_the_offset():
    X, y = standard_problem()
    seen = []
    screen(X + 1.7e12, y, lambda X: seen.append(np.abs(X.mean(axis=0)).max()) or [])
    assert seen[0] < 1e-14


@each(SPECS)
def test_units_and_sign_of_y_do_not_matter(spec):
    X, y = standard_problem()
    expected = support(X, y, spec)
    for factor in (0.01, 100, 1e-12, -1):
        assert support(X, factor * y, spec) == expected


@each(DETERMINISTIC)
@pytest.mark.parametrize("seed", range(4))
def test_any_rescaling_and_reordering_of_columns_gives_the_same_model(spec, seed):
    rng = np.random.default_rng(seed)
    X, y = standard_problem(seed, noise=1.5)
    order, scales = rng.permutation(300), rng.choice([-1, 1], 300) * 10 ** rng.uniform(-6, 6, 300)
    before = screen(X, y, spec)
    after = screen((X[:, order] + rng.normal(0, 9, 300)) * scales, 7 - 3 * y, spec)
    assert sorted(order[after.support]) == before.support.tolist()
    np.testing.assert_allclose(after.coef * scales / -3, before.coef[order], atol=1e-6)


@each(SPECS)
@pytest.mark.parametrize("value", [0.0, 0.1])
def test_a_constant_column_is_as_if_deleted(spec, value):
    X, y = standard_problem()
    X[:, 0] = value
    assert support(X, y, spec) == [j + 1 for j in support(X[:, 1:], y, spec)]


@each(PATHS)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_path_takes_the_first_of_two_copies_and_goes_on(spec, sign):
    X, y = standard_problem()
    X[:, 40] = sign * X[:, 10]
    selection = screen(X, y, spec)
    assert selection.support.tolist() == TRUE
    assert 40 not in selection.ranking
    assert len(selection.ranking) > 3


@each(PATHS)
@pytest.mark.parametrize("criterion", ["ebic", "aic", "cv", "none"])
def test_without_noise_a_path_gives_exactly_the_true_model(spec, criterion):
    X, y = standard_problem(noise=0)
    selection = screen(X, y, spec, criterion=criterion)
    assert selection.support.tolist() == TRUE
    np.testing.assert_allclose(selection.coef[TRUE], [3, -3, 2])


@pytest.mark.parametrize("method", ["omp", "forward", "lasso", "scad", "mcp"])
def test_one_huge_effect_hides_no_other(method):
    assert set(TRUE) <= set(support(*standard_problem(first=300), method))


@each(SPECS)
def test_constant_y_selects_nothing(spec):
    X, _ = standard_problem()
    selection = screen(X, np.full(60, 0.1), spec)
    assert selection.support.size == 0
    assert selection.intercept == pytest.approx(0.1)


@pytest.mark.slow
@each(SPECS)
def test_types_and_layouts_give_the_float64_result_and_stay_unchanged(spec):
    X, y = standard_problem()
    frozen = X.copy()
    frozen.flags.writeable = False
    forms = [
        X.astype(np.float32),
        (9 * X).astype(int),
        X > 0,
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
    ]
    for form in [*forms, frozen, X.astype(">f8"), X.tolist()]:
        original, y_column = np.array(form), y[:, None].copy()
        assert support(form, y_column, spec) == support(np.array(form, dtype=float, order="C"), y, spec)
        np.testing.assert_array_equal(form, original)
        np.testing.assert_array_equal(y_column[:, 0], y)


@each(PATHS)
def test_cross_validation_survives_columns_that_a_fold_makes_constant(spec):
    X, y = standard_problem()
    X[:, 100:] = 0
    rng = np.random.default_rng(0)
    for _ in range(2):
        X[rng.integers(60, size=200), np.arange(100, 300)] = 1
    assert set(TRUE) <= set(support(X, y, spec, criterion="cv"))


@each([spec for spec in SPECS if not SCREENERS[spec["method"]].baseline])
def test_small_problems_and_oversized_requests(spec):
    X, y = standard_problem()
    sizes = {name: 1000 for name in ("size", "max_size") if name in SCREENERS[spec["method"]].settable}
    assert support(X[:, [10]], y, spec, **sizes) == [0]
    assert {1, 2, 3} <= set(support(X[:, [0, *TRUE, 50]], y, spec, **sizes))
    fewest = support(X[:4], 2 * X[:4, 10], spec)  # and the plainest signal that so few samples can hold
    assert len(fewest) <= 2  # ⌊n / log n⌋, and n − 2
    assert 10 in fewest or spec["method"] in NEED_MORE_SAMPLES
    assert support(X, y, spec, **sizes)


@pytest.mark.parametrize("name", [*MADE, "riboflavin", "gasoline", "leukemia"])
def test_realistic_data_give_a_named_model_that_explains_much_of_y(name):
    X, y = real_data(name)
    for spec in (spec for spec in SPECS if not SCREENERS[spec["method"]].baseline):
        if spec["method"] == "qasis" and y.nunique() == 2:  # whose median says next to nothing
            continue
        if spec["method"] == "multi_split":  # which is right to select nothing among columns that stand for each other
            continue
        # Correlated columns split their votes, so that none may reach the usual threshold.
        selection = screen(X, y, spec, family="gaussian", **{"threshold": 0.3} if spec["method"] == "stability" else {})
        assert selection.names == X.columns[selection.support].tolist(), spec
        left = np.square(X.to_numpy() @ selection.coef + selection.intercept - y).mean() / y.var(ddof=0)
        assert left < 2 / 3, spec


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("value", "word"), [(np.nan, "missing"), (np.inf, "infinite"), (-np.inf, "infinite")])
def test_a_bad_value_is_named_by_column_and_row(value, word, order):
    X, y = standard_problem()
    X[7, 123] = value
    with pytest.raises(InputError, match=f"column 123, row 7: an? {word}"):
        screen(np.asarray(X, order=order), y)
    frame = pd.DataFrame(X, index=[f"s{i}" for i in range(60)]).add_prefix("gene")
    with pytest.raises(InputError, match=r"column 'gene123', row 7 \('s7'\)"):
        screen(frame, y)
    y[9] = value
    with pytest.raises(InputError, match="y, row 9"):
        screen(X[:, :5], y)


def test_other_unusable_inputs_name_their_cause():
    X, y = standard_problem()
    frame = pd.DataFrame(X)
    cases = [
        (X, y[:-1], "60 rows but y has 59"),
        (X.T, y, "transposing"),
        (X[:3], y[:3], "at least 4 samples"),
        (frame, pd.Series(y).sample(frac=1, random_state=0), "different pandas indexes"),
        (frame.assign(site="A"), y, "column 'site'"),
        (frame.astype("Float64").mask(frame > 3.5), y, "missing"),
        (np.ma.masked_greater(X, 3.5), y, "missing"),
        (X * 1e200, y, "rescale"),
        (X * 1e-200, y, "rescale"),
        (X + 0j, y, "real numbers"),
        (X, np.column_stack([y, y]), "one column"),
    ]
    for bad_X, bad_y, message in cases:
        with pytest.raises(InputError, match=message):
            screen(bad_X, bad_y)


@each([*PATHS, *(spec for spec in SPECS if spec["method"] in ("isis", "tournament"))])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_smooth_spectra_of_low_rank(spec, dtype):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = (rng.random((60, 12)) @ np.exp(-((np.linspace(0, 1, 300) - rng.random((12, 1))) ** 2) / 0.02)).astype(dtype)
        y = X[:, 10].astype(float) - X[:, 200] + 0.1 * rng.standard_normal(60)
        selection = screen(X, y, spec)
        if selection.path is not None:
            size = len(selection.support)
            expected = np.log(rss(X.astype(float), y, selection.support) / 60) + size * np.log(60 * 300**2) / 60
            assert selection.path.scores.min() == pytest.approx(expected, abs=1e-5)
            selection = screen(X, y, spec, criterion="cv")
        assert selection.at_cap or np.square(X @ selection.coef + selection.intercept - y).mean() < 0.03


def test_single_precision_shares_that_sum_to_one_get_the_double_precision_refit():
    rng = np.random.default_rng(1)
    X = rng.dirichlet(np.ones(8), 100)
    y = 10 * X[:, 0] - 8 * X[:, 3] + 0.3 * rng.standard_normal(100)
    np.testing.assert_allclose(screen(X.astype(np.float32), y, "sis").coef, screen(X, y, "sis").coef, atol=1e-4)
