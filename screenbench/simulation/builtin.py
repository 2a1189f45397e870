"""Registers the built-in generators."""

from screenbench._base.hooks import hookimpl
from screenbench.simulation import coefficients, file, means, noise, predictors, responses
from screenbench.simulation.generators import Coefficients, Generator, Mean, Noise, Predictors, Response


@hookimpl
def screenbench_generators() -> list[Generator]:
    fan_lv = "Fan and Lv 2008"
    return [
        Predictors("independent", predictors.independent),
        Predictors("autoregressive", predictors.autoregressive),
        Predictors("equicorrelated", predictors.equicorrelated),
        Predictors("blocks", predictors.blocks, check=predictors.check_blocks),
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
        Predictors("file", file.file, check=file.check_file, shape=file.file_shape, notes=file.file_notes),
        Coefficients("fixed", coefficients.fixed, check=coefficients.check_fixed),
        Coefficients("fan_lv", coefficients.fan_lv, check=coefficients.check_positions, reference=fan_lv),
        Coefficients("equally_spaced", coefficients.equally_spaced, check=coefficients.check_size),
        Coefficients("random_positions", coefficients.random_positions, check=coefficients.check_size),
        Coefficients("none", coefficients.none),
        Noise("normal", noise.normal),
        Noise("t", noise.t),
        Noise("cauchy", noise.cauchy, finite_variance=False),
        Noise("contaminated", noise.contaminated),
        Noise("heteroscedastic", noise.heteroscedastic, check=predictors.check_position),
        Mean("additive", means.additive),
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
