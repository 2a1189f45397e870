"""The families by name, and which can stand in for which."""

from typing import Literal, get_args

FamilyName = Literal["gaussian", "binomial", "poisson", "negative_binomial", "cox", "multinomial"]
Ties = Literal["efron", "breslow"]
FAMILIES: tuple[str, ...] = get_args(FamilyName)
MULTIVARIATE = "multivariate"  # a matrix of numbers, which has no model

_STAND_INS = {
    "binomial": ("gaussian", "poisson", "negative_binomial", "multinomial"),
    "poisson": ("gaussian", "negative_binomial"),
    "negative_binomial": ("gaussian", "poisson"),
}


def can_be_read_as(family: str, other: str) -> bool:
    """Whether every response of a family is also a valid one of the other."""
    return other == family or other in _STAND_INS.get(family, ())
