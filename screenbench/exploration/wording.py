"""What a page says of each family."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from screenbench.exploration.explore import Findings
from screenbench.exploration.held_out import LOSSES
from screenbench.families.interface import Estimate, Family
from screenbench.families.survival import Cox
from screenbench.report.document import Entry
from screenbench.report.entries import mean_entry
from screenbench.report.wording import count, listing, significant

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


def measure_entry(name: str, estimate: Estimate) -> Entry:
    lower = name in LOSSES
    if name == "rmse":
        return Entry(significant(estimate.value), estimate.value, lower_is_better=lower)
    places = None if abs(estimate.value) > 1000 else 3 if 0 < estimate.error < 0.005 else 2
    return replace(mean_entry(estimate.value, estimate.error, places), lower_is_better=lower)


def p_text(p: float, *, relation: bool = False) -> str:
    """Very small ones rest on the far tail of an approximation, and their digits mean nothing."""
    return "< 0.0001" if p < 1e-4 else f"{'= ' * relation}{p:.2g}"


def grouping_of(found: Findings) -> str:
    text = (
        f"The samples form {found.group_count:,} groups, which folds, subsamples, splits and permutations keep whole."
    )
    if found.averaged:
        return f"{text} Each has one value of the response, so its rows were averaged, to fit and to predict."
    if found.correlation is not None:
        return f"{text} The fits allow for a correlation of {found.correlation:.2f} within them, as a random intercept."
    return (
        f"{text} The p-values and standard errors allow for them. The selections and coefficients do not, "
        "so a method may select features that only tell the groups apart."
    )


def scale_of(family: Family) -> str:
    return _SCALES[family.link]


def separation_of(family: Family) -> str:
    stand_in = "are from a fit to a slightly shrunk response" if family.classes else "are arbitrarily large"
    return (
        f"Separated: the features fit some samples perfectly, so no estimate exists, and the coefficients {stand_in}."
    )
