"""Which family a response gets, and what a screener then sees."""

from typing import Literal

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import likelihoods as truth
import screenbench
from helpers import cli, needs_r, write
from screenbench import FAMILIES, InputError, Screener, ScreenerSpec, screen
from screenbench.families.reading import read_response
from screenbench.sklearn import ScreenerSelector

X, SURVIVAL = truth.problem("cox")
BINARY, COUNTS, CLASSES = (truth.problem(family)[1] for family in ("binomial", "poisson", "multinomial"))
LABELS = np.array(["b", "c", "a"])[CLASSES.astype(int)]
RECORDS = np.rec.fromarrays([SURVIVAL[:, 1] > 0, SURVIVAL[:, 0]], names="event,time")


@pytest.mark.parametrize(
    ("y", "family", "classes"),
    [
        (BINARY, "binomial", (0, 1)),
        (BINARY > 0, "binomial", (0, 1)),
        (2.5 * BINARY - 1, "binomial", (-1, 1.5)),
        (np.where(BINARY, "case", "control"), "binomial", ("control", "case")),
        (LABELS, "multinomial", ("a", "b", "c")),
        (pd.Series(CLASSES + 1, dtype="category"), "multinomial", (1, 2, 3)),
        (CLASSES / 2, "gaussian", ()),
        (np.arange(80) % 11, "gaussian", ()),
        (SURVIVAL, "cox", ()),
        (RECORDS, "cox", ()),
        (pd.DataFrame({"days": SURVIVAL[:, 0], "dead": SURVIVAL[:, 1] > 0}), "cox", ()),
    ],
)
def test_the_family_follows_the_response_here_and_in_the_selector(y, family, classes):
    selection = screen(X, y)
    assert (selection.family, selection.classes) == (family, classes)
    assert (f"family={family!r}" in repr(selection)) == (family != "gaussian")
    assert ScreenerSelector().fit(X, y).selection_.family == family
    if family == "cox":
        np.testing.assert_array_equal(selection.coef, screen(X, SURVIVAL).coef)


def test_a_few_whole_numbers_need_a_family_except_in_the_selector():
    with pytest.raises(InputError, match=r'whole numbers 0, 1, 2.*family="multinomial"'):
        screen(X, CLASSES)
    pipeline = make_pipeline(ScreenerSelector(), LogisticRegression()).fit(X, CLASSES)
    assert pipeline[0].selection_.family == "multinomial"
    assert ScreenerSelector(family="poisson").fit(X, CLASSES).selection_.family == "poisson"


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (np.ones(80), {"family": "binomial"}, "only one class, 1"),
        (["case"] * 80, {}, "only one class, 'case'"),
        (SURVIVAL * [1, 0], {}, "no events"),
        (SURVIVAL - [2, 0], {}, r"row \d+: a time cannot be negative"),
        (np.add(SURVIVAL, [0, 1]), {}, "an event is 1, or 0"),
        (SURVIVAL[:, ::-1], {}, "the time comes first"),
        (SURVIVAL[:, 0], {"family": "cox"}, "the time and the event"),
        (np.where(np.arange(80)[:, None] == 9, np.nan, SURVIVAL), {}, "row 9: a missing value"),
        (COUNTS - 1, {"family": "poisson"}, "a count must be a whole number"),
        (COUNTS + 0.5, {"family": "negative_binomial"}, "a count must be a whole number"),
        (np.zeros(80), {"family": "poisson"}, "every count"),
        (CLASSES, {"family": "binomial"}, "has two values, but this has 3"),
        (LABELS, {"family": "gaussian"}, "needs numbers or two labels"),
        (np.arange(80), {"family": "multinomial"}, "80 classes in 80 samples"),
        (BINARY, {"family": "binomal"}, "did you mean 'binomial'"),
        (BINARY, {"ties": "breslow"}, "only to a cox response"),
        (BINARY, {"then": {"method": "scad", "family": "gaussian"}}, "beside the first stage"),
    ],
)
def test_an_unusable_response_names_its_cause(y, options, message):
    with pytest.raises(InputError, match=message):
        screen(X, y, **options)


@pytest.mark.parametrize("seed", range(5))
def test_folds_share_out_classes_and_events_evenly(seed):
    rng = np.random.default_rng(seed)
    strata = rng.choice(4, 83, p=[0.6, 0.2, 0.1, 0.1])
    for y, family in ((strata, "multinomial"), (strata == 3, "binomial"), (np.c_[rng.random(83), strata == 3], "cox")):
        parts = read_response(y, family).parts(7, rng)
        assert np.sort(np.concatenate(parts)).tolist() == list(range(83))
        assert np.ptp([len(part) for part in parts]) <= 1
        assert np.ptp([np.count_nonzero(strata[part] == 3) for part in parts]) <= 1


@pytest.mark.parametrize("family", ["binomial", "multinomial", "cox"])
def test_a_fold_that_lacks_a_class_or_any_event_does_no_harm(family):
    lone = np.arange(80) == 5
    y = {"binomial": lone, "multinomial": np.where(lone, 2, BINARY), "cox": np.c_[SURVIVAL[:, 0], lone]}[family]
    for method in ("lasso", "swap"):
        assert np.isfinite(screen(X, y, method, family=family, criterion="cv", max_size=6).path.scores).all()


def spy(seen, **declared):
    return Screener("spy", lambda y, data: seen.append((data.family, y)) or [0, 1], **declared)


@pytest.mark.parametrize(("family", "y"), [("binomial", BINARY), ("poisson", COUNTS)])
def test_a_screener_that_declares_nothing_gets_centred_numbers_and_is_marked(family, y):
    selection = screen(X, y, spy(seen := []), family=family)
    assert seen[0][0] == "gaussian"
    np.testing.assert_allclose(seen[0][1], y - y.mean())
    assert "as_linear=True" in repr(selection)
    np.testing.assert_allclose(selection.coef, screen(X, y, spy([], families=FAMILIES), family=family).coef)


def test_a_linear_second_stage_is_cross_validated_as_it_would_be_alone():
    linear = {"method": "sklearn_omp", "criterion": "cv", "max_size": 5}
    mixed = screen(X, BINARY, "sis", size=60, then=linear)
    assert mixed.as_linear
    np.testing.assert_allclose(mixed.path.scores, screen(X, BINARY, linear, family="gaussian").path.scores)


@pytest.mark.parametrize("y", [SURVIVAL, LABELS])
def test_it_is_refused_survival_and_classes_before_any_fit(y):
    for spec in (spy(seen := []), {"method": "sis", "then": spy(seen)}, {"method": "stability", "base": spy(seen)}):
        with pytest.raises(InputError, match=r"spy cannot be used with a \w+ response"):
            screen(X, y, spec)
    assert seen == []


@pytest.mark.parametrize(("family", "y"), [("binomial", BINARY), ("cox", SURVIVAL), ("multinomial", CLASSES)])
def test_a_declaring_screener_gets_the_raw_response_even_through_a_wrapper(family, y):
    def wrapper(data, *, base: ScreenerSpec = "omp"):
        return data.run(base, rows=np.arange(40))

    selection = screen(X, y, wrapper, base=spy(seen := [], families=[family]), family=family)
    assert (seen[0][0], selection.as_linear) == (family, False)
    np.testing.assert_array_equal(seen[0][1], y[:40])


def test_a_plugins_own_parameter_named_family_keeps_its_value():
    seen = []

    def mine(data, *, family: Literal["laplace", "poisson"] = "laplace"):
        seen.append((family, data.family))
        return [0]

    screen(X, COUNTS + 0.5, mine, family="poisson")
    screen(X, COUNTS, Screener("mine", mine, families=FAMILIES), family="poisson")
    assert seen == [("poisson", "gaussian"), ("poisson", "poisson")]


def test_check_catches_a_screener_that_ignores_censoring_or_orders_the_classes():
    def by_correlation(X, y):
        first = y.reshape(len(y), -1)[:, 0]
        return np.argsort(-np.abs(np.argsort(np.argsort(first, kind="stable")) @ X))[:20]

    findings = screenbench.check(Screener("mine", by_correlation, families=["cox", "multinomial"]))
    failed = {finding.check for finding in findings if finding.verdict == "FAILED"}
    assert {"cox: censoring", "multinomial: names of the classes"} <= failed


def test_a_new_plugin_for_other_families_is_listed_checked_and_run(tmp_path):
    cli(tmp_path, "new", "mine", "--family", "cox", "--family", "multinomial")
    listed = " ".join(cli(tmp_path, "list", "--plugin", "mine.py").stdout.split())
    assert "is steepest. Families: cox, multinomial." in listed
    assert "Families: gaussian; as linear: binomial, poisson, negative_binomial." in listed
    assert "cox: censoring" in cli(tmp_path, "check", "mine.py").stdout
    summary = screenbench.run(tmp_path / "mine.yaml", tmp_path / "out", replications=3, jobs=1).summary
    assert summary.query("screener == 'mine'")["coverage"].tolist() == [100, 100]


@needs_r
def test_r_gets_a_surv_a_factor_and_the_family(tmp_path):
    code = """
        screen <- function(X, y, family = "none") {
          c(match(class(y)[1], c("numeric", "Surv", "factor")), 10 + nchar(family), 30 + sum(as.matrix(y) == "a"))
        }
    """
    spec = {"method": "r", "script": write(tmp_path / "s.R", code), "families": ["Cox", "multinomial", "binomial"]}
    answers = [(screen(X, y, spec).ranking + 1).tolist() for y in (BINARY, SURVIVAL, LABELS)]
    assert answers == [[1, 18, 30], [2, 13, 30], [3, 21, 30 + np.count_nonzero(LABELS == "a")]]
    assert screen(X, BINARY, spec | {"families": None}).ranking[1] + 1 == 14


@pytest.mark.parametrize("family", ["binomial", "poisson", "cox", "multinomial"])
@pytest.mark.parametrize("peer", ["abess", pytest.param("glmnet", marks=needs_r)])
def test_adapters_estimate_on_the_familys_own_scale(peer, family):
    X, y = truth.problem(family, n=300, d=12)
    theirs, ours = screen(X, y, peer, family=family), screen(X, y, "forward", family=family)
    assert not theirs.as_linear
    assert np.corrcoef((theirs.coef * X.std(axis=0)).ravel(), (ours.coef * X.std(axis=0)).ravel())[0, 1] > 0.95


@pytest.mark.slow
def test_skglms_logistic_lasso_is_ours():
    options = {"criterion": "none", "n_lambdas": 5, "lambda_ratio": 0.3, "max_size": 30}
    theirs = screen(X, BINARY, "skglm", penalty="lasso", **options)
    np.testing.assert_allclose(theirs.coef, screen(X, BINARY, "lasso", **options).coef, atol=1e-4)
