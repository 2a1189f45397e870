"""Adapters for other packages' methods. Each package is needed only by a scenario that uses it."""

from screenbench import Screener, hookimpl
from screenbench_peers import python, r, r_packages


@hookimpl
def screenbench_screeners() -> list[Screener]:
    single = ("gaussian", "binomial", "poisson", "cox")
    return [
        Screener("sklearn_omp", python.sklearn_omp, reference="scikit-learn, orthogonal_mp"),
        Screener("sklearn_lasso_cv", python.sklearn_lasso_cv, reference="scikit-learn, LassoCV", randomised=True),
        Screener(
            "abess",
            python.abess,
            reference="the abess package",
            check=python.needs("abess"),
            families=(*single, "multinomial"),
        ),
        Screener("skglm", python.skglm, reference="the skglm package", check=python.needs("skglm"), families=single),
        Screener(
            "r",
            r.r_function,
            reference="your own R code",
            families=r.r_families,
            check=r.check_r,
            depends=r_packages.script_builds,
            software=r_packages.builds,
            randomised=True,
        ),
        Screener(
            "glmnet",
            r.glmnet,
            reference="R's glmnet, cv.glmnet",
            families=(*single, "multinomial"),
            check=r.check_glmnet,
            depends=r.glmnet_builds,
            randomised=True,
        ),
    ]
