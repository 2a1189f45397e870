"""Registers the built-in generators."""

from screenbench._base.hooks import hookimpl
from screenbench.simulation import coefficients, file, means, noise, predictors
from screenbench.simulation.generators import Coefficients, Generator, Mean, Noise, Predictors


@hookimpl
def screenbench_generators() -> list[Generator]:
    fan_lv = "Fan and Lv 2008"
    return [
        Predictors("independent", predictors.independent),
        Predictors("autoregressive", predictors.autoregressive),
        Predictors("equicorrelated", predictors.equicorrelated),
        Predictors("blocks", predictors.blocks, check=predictors.check_blocks),
        Predictors("factor", predictors.factor),
        Predictors("hidden_variable", predictors.hidden_variable, check=predictors.check_position, reference=fan_lv),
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
    ]
