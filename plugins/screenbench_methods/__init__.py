"""The built-in screeners. They register as any plugin does."""

from functools import partial

from screenbench import FAMILIES, Screener, hookimpl
from screenbench_methods.greedy import forward, omp, sequential_lasso
from screenbench_methods.holp import holp, ridge_holp
from screenbench_methods.isis import check_isis, isis, isis_families
from screenbench_methods.marginal import conditional_sis, sis
from screenbench_methods.model_free import dc_sis, kendall, qasis, sirs
from screenbench_methods.penalised import adaptive_lasso, elastic_net, lasso, mcp, one_step, scad
from screenbench_methods.penalties import check_concavity
from screenbench_methods.resampling import multi_split, random, resampled_sis, stability, tournament
from screenbench_methods.swap import swap


@hookimpl
def screenbench_screeners() -> list[Screener]:
    built_in = partial(Screener, compiled=True, thread_safe=True, families=FAMILIES)
    numbers = ("gaussian", "binomial", "poisson", "negative_binomial")
    concave = partial(built_in, families=(*numbers, "cox"))
    ranker = partial(built_in, fixed_size=True)
    # Projecting covariates out is a linear adjustment, which has no place in a method for any other mean.
    model_free = partial(ranker, accepts_keep=False, families=numbers)
    return [
        built_in("omp", omp, reference="Pati, Rezaiifar and Krishnaprasad 1993"),
        built_in("forward", forward, reference="Wang 2009"),
        built_in("sequential_lasso", sequential_lasso, reference="Luo and Chen 2014"),
        built_in("swap", swap, reference="after Pudil, Novovičová and Kittler 1994"),
        ranker("sis", sis, reference="Fan and Lv 2008"),
        ranker("conditional_sis", conditional_sis, reference="Barut, Fan and Verhasselt 2016"),
        built_in(
            "isis",
            isis,
            reference="Fan and Lv 2008; Fan, Samworth and Wu 2009",
            check=check_isis,
            families=isis_families,
        ),
        ranker("holp", holp, reference="Wang and Leng 2016", families=()),
        ranker("ridge_holp", ridge_holp, reference="Wang and Leng 2016", families=()),
        built_in("one_step", one_step, reference="Zou and Li 2008; Wang, Wang and Wang 2014", check=check_concavity),
        built_in("lasso", lasso, reference="Tibshirani 1996"),
        concave("scad", scad, reference="Fan and Li 2001"),
        concave("mcp", mcp, reference="Zhang 2010"),
        built_in("adaptive_lasso", adaptive_lasso, reference="Zou 2006; Huang, Ma and Zhang 2008"),
        built_in("elastic_net", elastic_net, reference="Zou and Hastie 2005"),
        model_free(
            "dc_sis", dc_sis, reference="Li, Zhong and Zhu 2012", families=(*numbers, "multinomial", "multivariate")
        ),
        model_free("kendall", kendall, reference="Li, Peng, Zhang and Zhu 2012"),
        model_free("sirs", sirs, reference="Zhu, Li, Li and Zhu 2011"),
        model_free(
            "qasis", qasis, reference="He, Wang and Hong 2013", families=("gaussian", "poisson", "negative_binomial")
        ),
        built_in("tournament", tournament, reference="Chen and Chen 2009", randomised=True),
        built_in("stability", stability, reference="Meinshausen and Bühlmann 2010", randomised=True),
        built_in("multi_split", multi_split, reference="Meinshausen, Meier and Bühlmann 2009", randomised=True),
        ranker("resampled_sis", resampled_sis, reference="this project's definition", randomised=True),
        ranker(
            "random",
            random,
            reference="a baseline",
            randomised=True,
            baseline=True,
            families=(*FAMILIES, "multivariate"),
        ),
    ]
