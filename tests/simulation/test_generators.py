import numpy as np
import pytest
from scipy import stats

from screenbench.plugins.registry import installed_registry
from screenbench.scenario.designs import resolve_design

N = 60_000
DISTANCES = np.abs(np.subtract.outer(np.arange(12), np.arange(12)))


def draw(seed=0, n=N, d=12, **parts):
    design = resolve_design({"n": n, "d": d, "coefficients": "none", **parts}, installed_registry())
    return design.draw(np.random.default_rng(seed))


def with_blocks(*blocks):
    matrix = np.zeros((12, 12))
    for start, stop, rho in blocks:
        matrix[start:stop, start:stop] = rho
    np.fill_diagonal(matrix, 1)
    return matrix


def hidden():
    matrix = with_blocks((0, 12, 0.5))
    matrix[3] = matrix[:, 3] = np.sqrt(0.5)
    matrix[3, 3] = 1
    return matrix


@pytest.mark.parametrize(
    ("predictors", "expected"),
    [
        ("independent", np.eye(12)),
        ({"kind": "autoregressive", "rho": 0.8}, 0.8**DISTANCES),
        ({"kind": "autoregressive", "rho": -0.5}, (-0.5) ** DISTANCES),
        ({"kind": "equicorrelated", "rho": 0.6}, with_blocks((0, 12, 0.6))),
        ({"kind": "blocks", "sizes": [3, 5], "rho": [0.15, 0.95]}, with_blocks((0, 3, 0.15), (3, 8, 0.95))),
        (
            {"kind": "blocks", "sizes": [5], "rho": 0.4, "repeat": True},
            with_blocks((0, 5, 0.4), (5, 10, 0.4), (10, 12, 0.4)),
        ),
        ("hidden_variable", hidden()),
        ({"kind": "heavy_tailed", "df": 9, "rho": 0.5}, 0.5**DISTANCES),
        ({"kind": "genotypes", "maf": [0.3, 0.3], "linkage": 0.6}, 2 * 0.3 * 0.7 * 0.6**DISTANCES),
        ("genotypes", None),
        ("factor", None),
    ],
)
def test_predictors_have_the_moments_that_they_state(predictors, expected):
    sample = draw(predictors=predictors).sample
    stated = sample.covariance(np.arange(12))
    if expected is not None:
        np.testing.assert_allclose(stated, expected, atol=1e-12)
    np.testing.assert_allclose(np.cov(sample.X.T), stated, atol=0.03)
    np.testing.assert_allclose(sample.X.mean(axis=0), 0 if sample.means is None else sample.means, atol=0.02)
    np.testing.assert_allclose(sample.covariance(np.array([9, 3, 4])), stated[np.ix_([9, 3, 4], [9, 3, 4])])


def test_shapes_of_the_non_normal_predictors():
    heavy = draw(predictors={"kind": "heavy_tailed", "df": 5}).sample.X[:, 0]
    assert stats.kstest(heavy / np.sqrt(3 / 5), stats.t(5).cdf).pvalue > 0.001
    counts = draw(predictors={"kind": "genotypes", "maf": [0.3, 0.3]}).sample.X[:, 5]
    np.testing.assert_allclose(np.bincount(counts.astype(int)) / N, [0.49, 0.42, 0.09], atol=0.01)
    covariance = draw(predictors={"kind": "factor", "factors": 2, "share": 0.7}).sample.covariance(np.arange(12))
    np.testing.assert_allclose(np.linalg.eigvalsh(covariance)[:10], 0.3)


def test_fan_lv_coefficients():
    beta = draw(n=100, d=20_001, coefficients={"kind": "fan_lv", "size": 20_000}).beta
    assert beta[-1] == 0
    assert np.mean(beta[:-1] < 0) == pytest.approx(0.4, abs=0.012)
    assert stats.kstest(np.abs(beta[:-1]) - 4 * np.log(100) / 10, stats.halfnorm.cdf).pvalue > 0.001


def test_placed_coefficients():
    def beta(seed=0, **spec):
        return draw(seed, n=5, d=9, coefficients=spec).beta

    assert beta(kind="fixed", values=[3, 0, 2]).tolist() == [3, 0, 2, 0, 0, 0, 0, 0, 0]
    assert beta(kind="fixed", values=[3, 2], positions=[8, 1]).tolist() == [0, 2, 0, 0, 0, 0, 0, 0, 3]
    assert beta(kind="equally_spaced", size=3, value=2).tolist() == [2, 0, 0, 0, 2, 0, 0, 0, 2]
    drawn = np.array([beta(seed, kind="random_positions", size=3, random_signs=True) for seed in range(600)])
    assert (np.abs(drawn).sum(axis=1) == 3).all()
    np.testing.assert_allclose(np.abs(drawn).mean(axis=0), 1 / 3, atol=0.07)
    np.testing.assert_allclose(drawn.mean(axis=0), 0, atol=0.09)


@pytest.mark.parametrize(
    ("noise", "cdf"),
    [
        ({"kind": "normal"}, stats.norm.cdf),
        ({"kind": "t", "df": 4}, stats.t(4, scale=np.sqrt(0.5)).cdf),
        ({"kind": "cauchy"}, stats.cauchy.cdf),
        (
            {"kind": "contaminated"},
            lambda x: 0.9 * stats.norm.cdf(x * 10.9**0.5) + 0.1 * stats.norm.cdf(x * 10.9**0.5 / 10),
        ),
    ],
)
def test_noise_has_its_distribution_scaled_by_sigma(noise, cdf):
    assert stats.kstest(draw(noise={**noise, "sigma": 3}).y / 3, cdf).pvalue > 0.001


def test_heteroscedastic_noise_follows_its_column():
    drawn = draw(noise={"kind": "heteroscedastic", "position": 2, "strength": 0.5, "sigma": 2})
    assert drawn.y.std() == pytest.approx(2, rel=0.03)
    assert np.polyfit(drawn.sample.X[:, 2], np.log(np.abs(drawn.y)), 1)[0] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("level", "ratio"), [({"snr": 0.5}, 0.5), ({"r2": 0.9}, 9)])
def test_snr_and_r2_use_the_signals_variance_under_correlation(level, ratio):
    predictors = {"kind": "equicorrelated", "rho": 0.6}
    drawn = draw(predictors=predictors, coefficients={"kind": "fixed", "values": [1, 2]}, noise=level)
    assert (drawn.y - drawn.sample.X @ drawn.beta).var() == pytest.approx((1 + 4 + 2 * 2 * 0.6) / ratio, rel=0.02)


def test_a_non_linear_mean():
    mean = {"kind": "additive", "shapes": ["square", "negative"], "weights": [1, 3]}
    drawn = draw(n=50, coefficients={"kind": "fixed", "values": [2, 0, -1]}, mean=mean, noise={"sigma": 0})
    X = drawn.sample.X
    np.testing.assert_allclose(drawn.y, 2 * X[:, 0] ** 2 - 3 * (X[:, 2] < 0))
    assert drawn.prediction_error(np.zeros(12), 0.0) is None


@pytest.mark.parametrize("predictors", ["genotypes", {"kind": "autoregressive", "rho": 0.7}])
def test_prediction_error_is_the_error_on_new_samples(predictors):
    drawn = draw(predictors=predictors, coefficients={"kind": "fixed", "values": [1, 0, 2]})
    coef = np.r_[0.5, 1, np.zeros(10)]
    observed = np.square(drawn.sample.X @ (coef - drawn.beta) + 0.7).mean()
    assert drawn.prediction_error(coef, 0.7) == pytest.approx(observed, rel=0.03)


def test_prediction_error_of_a_huge_model_is_summed_in_blocks():
    drawn = draw(n=5, d=3500, predictors={"kind": "equicorrelated", "rho": 0.3})
    coef = np.random.default_rng(0).standard_normal(3500)
    assert drawn.prediction_error(coef, 0.0) == pytest.approx(0.7 * coef @ coef + 0.3 * coef.sum() ** 2)
