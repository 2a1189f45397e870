"""What a page says of each family."""

from collections.abc import Collection

import numpy as np

from screenbench.families.interface import Family
from screenbench.families.survival import Cox
from screenbench.report.wording import count, listing

MEASURES = {
    "r2": "R²",
    "rmse": "RMSE",
    "auc": "AUC",
    "error_rate": "error rate",
    "concordance": "concordance",
    "deviance": "deviance",
}
_MODELS = {
    "gaussian": "linear regression",
    "binomial": "logistic regression",
    "poisson": "log-linear regression",
    "negative_binomial": "log-linear regression with overdispersion",
    "multinomial": "multinomial logistic regression",
    "cox": "Cox's proportional hazards",
}
_SCALES = {
    "identity": "In the units of the file.",
    "logit": "Log odds ratios, for one unit of each feature.",
    "log": "Log rate ratios, for one unit of each feature.",
    "softmax": "For one unit of each feature; the difference between two classes is a log odds ratio.",
    "log hazard": "Log hazard ratios, for one unit of each feature.",
}


def described(family: Family) -> str:
    text = f"The family is {family.name}: {_MODELS[family.name]}"
    if family.classes:
        sizes = np.bincount(family.values.astype(np.intp), minlength=len(family.classes))
        classes = [f"{label} ({size:,})" for label, size in zip(family.classes, sizes, strict=True)]
        return f"{text}, for the classes {listing(classes, 12)}."
    if isinstance(family, Cox):
        return (
            f"{text}, with {count(int(family.values[:, 1].sum()), 'event')} and {family.ties.title()}'s rule for ties."
        )
    return f"{text}."


def reading_of(measures: Collection[str]) -> str:
    """How to read the held-out table."""
    if "r2" in measures:
        return "An R² near or below that of the last row means that the selection does not predict."
    ranking = [MEASURES[name] for name in measures if name in ("auc", "concordance")]
    ranks = f"A higher {ranking[0]} ranks the samples better, and 0.5 is chance. " if ranking else ""
    return f"{ranks}A lower deviance is better; one above the last row's means that the fit is overconfident, or wrong."


def scale_of(family: Family) -> str:
    return _SCALES[family.link]


def separation_of(family: Family) -> str:
    stand_in = "are from a fit to a slightly shrunk response" if family.classes else "are arbitrarily large"
    return (
        f"Separated: the features fit some samples perfectly, so no estimate exists, and the coefficients {stand_in}."
    )
