"""Registers the built-in generators, and the screener that knows their truth."""

from screenbench._base.hooks import hookimpl
from screenbench.screening.method import Screener
from screenbench.simulation import coefficients, covariances, file, means, noise, predictors, responses
from screenbench.simulation.generators import Coefficients, Generator, Mean, Noise, Predictors, Response
from screenbench.simulation.oracle import ORACLE


@hookimpl
def screenbench_screeners() -> list[Screener]:
    return [ORACLE]


@hookimpl
def screenbench_generators() -> list[Generator]:
    fan_lv = "Fan and Lv 2008"
    return [
        Predictors("independent", predictors.independent),
        Predictors("autoregressive", predictors.autoregressive),
        Predictors("equicorrelated", predictors.equicorrelated),
        Predictors("blocks", predictors.blocks, check=predictors.check_blocks),
        Predictors("banded", covariances.banded, check=covariances.check_banded),
        Predictors("covariance", covariances.covariance, check=covariances.check_covariance),
        Predictors("factor", predictors.factor),
        Predictors("hidden_variable", predictors.hidden_variable, check=predictors.check_hidden, reference=fan_lv),
        Predictors(
            "masked_uniform",
            predictors.masked_uniform,
            check=predictors.check_masked,
            reference="Fan, Samworth and Wu 2009",
        ),
        Predictors("heavy_tailed", predictors.heavy_tailed),
        Predictors("genotypes", predictors.genotypes),
        Predictors(
            "file",
            file.file,
            check=file.check_file,
            shape=file.file_shape,
            notes=file.file_notes,
            compact_bytes=file.file_bytes,
        ),
        Coefficients("fixed", coefficients.fixed, check=coefficients.check_fixed),
        Coefficients("fan_lv", coefficients.fan_lv, check=coefficients.check_positions, reference=fan_lv),
        Coefficients("equally_spaced", coefficients.equally_spaced, check=coefficients.check_size),
        Coefficients("random_positions", coefficients.random_positions, check=coefficients.check_size),
        Coefficients("none", coefficients.none),
        Noise("normal", noise.normal),
        Noise("t", noise.t, finite_variance=lambda df: df > 2),
        Noise("cauchy", noise.cauchy, finite_variance=False),
        Noise("contaminated", noise.contaminated),
        Noise("heteroscedastic", noise.heteroscedastic, check=predictors.check_position),
        Mean("additive", means.additive),
        Mean("products", means.products, check=means.check_products),
        Response("binomial", responses.binomial, family="binomial", check=responses.check_one_level),
        Response("poisson", responses.poisson, family="poisson", check=responses.check_one_level),
        Response(
            "negative_binomial",
            responses.negative_binomial,
            family="negative_binomial",
            check=responses.check_one_level,
        ),
        Response("cox", responses.cox, family="cox", check=responses.check_cox),
        Response("multinomial", responses.multinomial, family="multinomial", check=responses.check_multinomial),
    ]
