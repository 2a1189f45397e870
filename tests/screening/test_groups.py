import subprocess

import numpy as np
import pandas as pd
import pytest

import screenbench
from helpers import needs_r, standard_problem
from screenbench import InputError, screen
from screenbench.families.groups import Groups
from screenbench.matrix.frame import frame_of
from screenbench.screening.grouping import variance_ratio, whiten
from screenbench.screening.inputs import checked_table


def cages(seed, noise=1.0, effect=0.0, d=500):
    """Litter mates share most of their markers, and their cage has an effect of its own."""
    rng = np.random.default_rng(seed)
    cage = np.repeat(np.arange(30), rng.integers(2, 7, 30))
    X = 0.8 * rng.standard_normal((30, d))[cage] + 0.6 * rng.standard_normal((len(cage), d))
    return X, effect * X[:, 3] + 2 * rng.standard_normal(30)[cage] + noise * rng.standard_normal(len(cage)), cage


@pytest.mark.parametrize(("noise", "effect"), [(0, 0), (0.5, 0), (0.5, 1), (0.5, 30)])
def test_an_effect_of_the_cage_is_not_put_down_to_markers(noise, effect):
    draws, true = [cages(seed, noise, effect) for seed in range(20)], {3} if effect else set()
    assert sum(set(screen(X, y).support) == true for X, y, _ in draws) <= 5
    assert sum(set(screen(X, y, groups=cage).support) == true for X, y, cage in draws) >= 16


def test_groups_that_are_also_kept_show_no_correlation():
    X, y, cage = cages(0, d=20)
    frame, indicators = frame_of(checked_table(X), np.arange(len(y)), np.arange(20)), cage == np.arange(1, 30)[:, None]
    assert variance_ratio(frame, indicators, y, Groups(cage)) == 0


def test_whitening_gives_the_products_of_generalised_least_squares():
    X, _, cage = cages(0, d=4)
    precision = np.linalg.inv(np.eye(len(X)) + 3 * (cage == cage[:, None]))
    means = precision.sum(axis=0) @ X / precision.sum()
    whitened = whiten(X.T, Groups(cage), 3).T - means
    np.testing.assert_allclose(whitened.T @ whitened, (X - means).T @ precision @ (X - means))


@needs_r
def test_the_variance_ratio_and_the_fit_are_nlmes(tmp_path):
    X, y, cage = cages(1, effect=3, d=20)
    pd.DataFrame({"y": y, "x": X[:, 3], "cage": cage}).to_csv(tmp_path / "t.csv")
    code = "m = nlme::lme(y ~ x, read.csv('t.csv'), ~ 1 | cage); cat(nlme::getVarCov(m) / m$sigma^2, nlme::fixef(m))"
    ratio, *coef = map(float, subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path).split())
    frame = frame_of(checked_table(X), np.arange(len(y)), np.arange(20))
    assert variance_ratio(frame, np.empty((0, len(y))), y, Groups(cage)) == pytest.approx(
        ratio, rel=0.06
    )  # half a step
    found = screen(X, y, groups=cage)
    np.testing.assert_allclose([found.intercept, found.coef[3]], coef, atol=0.01)


@pytest.mark.filterwarnings("ignore::screenbench.SeparationWarning")
@pytest.mark.parametrize("response", [lambda y: y, lambda y: y > 0, lambda y: np.column_stack([np.exp(y), y < 3])])
def test_replicates_are_averaged(response):
    X, y = standard_problem()
    X, y, rng = X + 5, response(y), np.random.default_rng(0)
    errors, order = rng.standard_normal(X.shape), rng.permutation(120)
    replicates, subjects = np.vstack([X + errors, X - errors])[order], order % 60
    found = screen(replicates, y[subjects], "sis", size=3, keep=[7], groups=[f"s{k}" for k in subjects])
    np.testing.assert_allclose(found.coef, screen(X, y, "sis", size=3, keep=[7]).coef, rtol=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_folds_and_half_samples_keep_groups_whole(family):
    X, y, cage = cages(2, d=20)
    seen = []

    def spy(data):
        seen.append(np.bincount(data.groups, minlength=30))
        return [0]

    spy = screenbench.Screener("spy", spy, families=family)
    y = y if family == "gaussian" else y > 0
    screen(X, y, "stability", base=spy, draws=6, groups=cage)
    screen(X, y, spy, then={"method": "lasso", "criterion": "cv"}, groups=cage)
    assert len(seen) == 6 + 1 + 5
    assert all(((sizes == 0) | (sizes == np.bincount(cage))).all() for sizes in seen)


def test_a_permutation_moves_whole_groups():
    _, y, cage = cages(3)
    groups, rng = Groups(cage), np.random.default_rng(0)
    for response in (y, cage):
        taken = groups.permutation(response, rng)
        assert groups.share(cage[taken])
        assert len(set(cage[taken])) == 30
        assert np.mean(cage[taken] == cage) < 0.5
    assert sorted(groups.permutation(y, rng)) == list(range(len(y)))


def test_groups_of_one_change_nothing_and_a_screeners_own_parameter_keeps_its_value():
    X, y = standard_problem()
    assert screen(X, y, groups=range(60)).coef.tolist() == screen(X, y).coef.tolist()

    def own(X, *, groups: list[int]):
        return groups

    assert screen(X, y, own, groups=[4, 2]).ranking.tolist() == [4, 2]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (np.arange(59), "each of the 60 samples"),
        (np.arange(60) % 3, "at least 4 groups are needed, and there are 3"),
        ([*"ab" * 29, "c", None], "row 59: a missing value"),
        (pd.Series(range(60))[::-1], "X and groups have different pandas indexes"),
    ],
)
def test_unusable_groups_name_their_cause(groups, message):
    X, y = standard_problem()
    with pytest.raises(InputError, match=message):
        screen(pd.DataFrame(X), y, groups=groups)
