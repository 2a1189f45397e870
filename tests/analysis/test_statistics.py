import numpy as np
import pytest
from scipy import stats

from screenbench.analysis.contest import contest, pooled_contest, replications_to_separate
from screenbench.analysis.intervals import censored_quantile, wilson
from screenbench.analysis.paired import compare_means, compare_rates, holm, one_sided_t
from screenbench.analysis.standings import Standing
from screenbench.report.entries import rate_entry
from screenbench.report.standings import standings_table
from screenbench.store.manifest import MetricEntry

RATE, MEAN = MetricEntry("rate", "rate", "higher", ""), MetricEntry("mean", "mean", "lower", "")


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (1, 1), (37, 100), (100, 100), (999, 1000)])
def test_wilson_intervals_match_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(successes, trials) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("seed", range(10))
def test_mcnemar_matches_scipys_binomial_test(seed):
    first, second = 100.0 * (np.random.default_rng(seed).random((2, 60)) < [[0.7], [0.55]])
    wins, losses = int((first > second).sum()), int((first < second).sum())
    result = compare_rates(first, second)
    assert result.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert result.difference == pytest.approx(first.mean() - second.mean())
    assert compare_rates(first, first).p == 1


def test_the_interval_for_paired_rates_covers_at_its_level():
    kinds = np.random.default_rng(0).choice(4, size=(4000, 80), p=[0.6, 0.15, 0.05, 0.2])
    result = compare_rates(100.0 * np.isin(kinds, [0, 1]), 100.0 * np.isin(kinds, [0, 2]))
    assert 0.94 < np.mean((result.low < 10) & (result.high > 10)) < 0.975


@pytest.mark.parametrize("seed", range(5))
def test_paired_means_match_scipy_and_leave_out_missing_pairs(seed):
    first, second = np.random.default_rng(seed).normal([[0.3], [0]], 1, (2, 50))
    first[:3] = np.nan
    expected, result = stats.ttest_rel(first[3:], second[3:]), compare_means(first, second)
    differences = first[3:] - second[3:]
    spread = differences.std(ddof=1)
    ratio, skew = differences.mean() / spread, stats.moment(differences, 3) / spread**3
    hall = np.sqrt(47) * (ratio + skew * ratio**2 / 3 + skew**2 * ratio**3 / 27 + skew / (6 * 47))
    assert (result.pairs, result.p) == (47, pytest.approx(max(expected.pvalue, 2 * stats.t.sf(abs(hall), 46))))
    plain = expected.confidence_interval()
    assert result.low <= plain.low + 1e-12 < plain.high <= result.high + 2e-12
    for end in (result.low, result.high):
        assert compare_means(first - end, second).p == pytest.approx(0.05)
    assert one_sided_t(second) == pytest.approx(stats.ttest_1samp(second, 0, alternative="greater").pvalue)


def test_skewed_errors_with_equal_means_are_seldom_told_apart_and_power_is_kept():
    rng = np.random.default_rng(0)
    wild, tame = rng.lognormal(-1.125, 1.5, (4000, 100)), rng.lognormal(-0.125, 0.5, (4000, 100))
    assert (
        np.mean(compare_means(wild, tame).p < 0.05) < 0.10 < np.mean(stats.ttest_rel(wild, tame, axis=1).pvalue < 0.05)
    )
    shifted = rng.normal(0.3, 1, (4000, 100))
    plain = np.mean(stats.ttest_1samp(shifted, 0, axis=1).pvalue < 0.05)
    assert np.mean(compare_means(shifted, 0 * shifted).p < 0.05) > plain - 0.01


def test_rounding_error_and_a_few_equal_differences_prove_nothing():
    values = np.random.default_rng(0).random(200)
    assert compare_means(values * (1 + 1e-13), values).p == 1
    assert compare_means(np.ones(3), np.zeros(3)).p == 0.25


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_quantiles_that_depend_on_a_missing_value_are_missing():
    ordered = np.array([1.0, 2, 4, 8, np.inf])
    assert [censored_quantile(ordered, p) for p in (0.05, 0.75)] == pytest.approx(
        [np.quantile([1, 2, 4, 8, 99], 0.05), 8]
    )
    assert np.isnan(censored_quantile(ordered, 0.95))


@pytest.mark.parametrize("screeners", [2, 9])
@pytest.mark.parametrize("metric", [RATE, MEAN])
def test_equally_good_screeners_are_told_apart_at_most_about_one_time_in_twenty(metric, screeners):
    rng, false_alarms = np.random.default_rng(0), 0
    for _ in range(1000):
        skill = rng.standard_normal(100) + rng.standard_normal((screeners, 100))  # the same data make them alike
        values = 100.0 * (skill > -0.5) if metric is RATE else np.exp(skill / 2)
        false_alarms += len(contest(metric, dict(enumerate(values))).lead.leaders) < screeners
    assert false_alarms <= stats.binom(1000, 0.05).ppf(0.99)


def test_leaders_and_ranks_allow_ties():
    def rate(successes):
        return 100.0 * (np.arange(100) < successes)

    result = contest(RATE, {"poor": rate(10), "good": rate(90), "close": rate(88), "middling": rate(50)})
    assert result.lead.leaders == ["good", "close"]
    assert result.ranks == {"good": 1, "close": 1, "middling": 3, "poor": 4}
    assert pooled_contest(RATE, [{"a": rate(9), "b": rate(1)}, {"b": rate(5)}], ["a", "b"]).labels == ["b"]


def bold_and_ranks(values):
    result = contest(RATE, values)
    standing = Standing("selectors", list(values), {"coverage": result}, "coverage")
    rows = standings_table([standing], {k: [] for k in values}, lambda own, k: rate_entry(own.mean(k), 100)).rows
    return {row[0].text for row in rows if row[2].lead}, {row[0].text: row[1].value for row in rows}


def test_a_screener_that_the_best_does_not_beat_shares_its_rank_though_a_better_one_does_not():
    places = np.arange(100)
    values = {"A": places < 80, "B": places < 70, "C": places >= 35}
    assert bold_and_ranks({k: 100.0 * v for k, v in values.items()}) == ({"A", "C"}, {"A": 1, "C": 1, "B": 3})


@pytest.mark.parametrize("seed", range(40))
def test_bold_and_ranks_always_agree(seed):
    rng = np.random.default_rng(seed)
    difficulty = rng.random((2, 100))  # screeners that share a row are nested, and so are easily separated
    values = {
        f"s{k}": 100.0 * (difficulty[rng.integers(2)] < rng.uniform(0.55, 0.8)) for k in range(rng.integers(1, 8))
    }
    bold, ranks = bold_and_ranks(values)
    first = {label for label, rank in ranks.items() if rank == 1}
    assert bold == (first if len(first) < len(values) else set())
    assert list(ranks.values()) == sorted(ranks.values())


def test_a_screener_cannot_lead_a_mean_by_failing_on_hard_data():
    errors = np.arange(1.0, 101)
    assert contest(MEAN, {"picky": np.where(errors < 10, errors, np.nan), "steady": errors}).lead.leaders == ["steady"]


@pytest.mark.parametrize("screeners", [2, 9, 30])
def test_the_fewest_replications_that_can_separate_anything(screeners):
    def leaders(count):
        return contest(RATE, {k: np.full(count, 100.0 * (k == 0)) for k in range(screeners)}).lead.leaders

    needed = replications_to_separate(screeners)
    assert (len(leaders(needed - 1)), leaders(needed)) == (screeners, [0])


def test_one_failure_does_not_hand_the_lead_to_a_poor_screener():
    errors = np.arange(1.0, 101)
    assert contest(MEAN, {"poor": errors + 9, "good": np.where(errors < 100, errors, np.nan)}).lead.leaders == ["good"]


def test_a_screener_that_is_nearly_always_worse_cannot_hide_behind_its_runaways():
    rng = np.random.default_rng(0)
    steady, wild = rng.exponential(1, (50, 100)), 1 / rng.standard_normal((50, 100)) ** 2 + 3
    found, mirrored = compare_means(wild, steady), compare_means(steady, wild)
    assert np.median(stats.ttest_rel(wild, steady, axis=1).pvalue) > 0.05
    assert (found.p.max() < 1e-3, found.low.min() > 0) == (True, True)
    np.testing.assert_allclose([mirrored.p, mirrored.high], [found.p, -found.low])
