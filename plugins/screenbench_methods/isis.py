"""Iterative sure independence screening."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from screenbench import FAMILIES, Data, Selection
from screenbench.kernels import Indices
from screenbench_methods.screens import Size, screen_size

if TYPE_CHECKING:
    from screenbench_methods.kernels.projection import Projection
    from screenbench_methods.weighted.projection import WeightedProjection

    Given = Projection | WeightedProjection

_MAX_ROUNDS = 10
_FEWER = {"gaussian": 1, "binomial": 4, "multinomial": 4}  # for other families, 2
_FEWEST = 4


def isis(
    data: Data,
    *,
    size: Size | None = None,
    penalty: Literal["scad", "mcp", "lasso"] = "scad",
    variant: Literal["conditional", "residual", "projected"] = "conditional",
    per_round: Size | None = None,
) -> Selection | Indices:
    """Iterative SIS: screen, select among the screened, and screen again given what was selected."""
    size = screen_size(data, size)
    selector = "forward" if data.family == "multinomial" and penalty != "lasso" else penalty
    inner = {"method": selector, "criterion": "bic", "max_size": data.d, "refit": False}
    if variant == "conditional":
        return _conditional(data, size, inner)
    return _accumulated(data, size, screen_size(data, per_round), inner, project=variant == "projected")


def check_isis(variant: str, per_round: int | None) -> None:
    if variant == "conditional" and per_round is not None:
        raise ValueError("per_round applies only to the residual and projected variants")


def isis_families(variant: str) -> tuple[str, ...]:
    """Only a linear model leaves a residual that can be screened as a response."""
    return ("gaussian",) if variant == "residual" else FAMILIES


def _projection(data: Data, *, rescale: bool, capacity: int) -> Given:
    from screenbench_methods.kernels.projection import Projection
    from screenbench_methods.weighted.projection import WeightedProjection

    return (Projection if data.family == "gaussian" else WeightedProjection)(data, rescale=rescale, capacity=capacity)


def _conditional(data: Data, size: int, inner: dict[str, Any]) -> Selection:
    """Iterate at no more than the default size, and fill any further places given the model that this finds.

    With more columns, the inner BIC fits noise so closely that the residual no longer shows what is missing.
    Where each sample says less, that happens sooner.
    """
    usual = screen_size(data, None)
    iterated = min(size, usual, max(usual // _FEWER.get(data.family, 2), _FEWEST))
    few = data.condensed()
    given = _projection(few, rescale=True, capacity=iterated)
    selection = _iterate(few, given, iterated, inner)
    if size == iterated:
        return selection
    model = selection.ranking[np.isin(selection.ranking, selection.support)]
    ranking = _filled(given, model, size)
    return Selection(ranking, ranking)


def _iterate(data: Data, given: Given, size: int, inner: dict[str, Any]) -> Selection:
    """Each round selects afresh, so it may drop an earlier pick."""
    screened = given.best(max(1, 2 * size // 3))
    seen = set()
    for _ in range(_MAX_ROUNDS):
        selection = data.run(inner, columns=screened)
        model = selection.support
        if len(model) >= size or model.tobytes() in seen:
            break
        seen.add(model.tobytes())
        before, screened = screened, _filled(given, model, size)
        if given.fits_exactly or set(screened) == set(before):  # the same columns would give the same model
            break
    return Selection(model, selection.ranking)


def _filled(given: Given, model: Indices, size: int) -> Indices:
    """The model, and then the best columns by forward regression's score given it, unless it fits exactly."""
    given.clear()
    given.add(model)
    return model if given.fits_exactly else np.concatenate([model, given.best(size - len(model))])


def _accumulated(data: Data, size: int, per_round: int, inner: dict[str, Any], *, project: bool) -> Indices:
    """Each round adds to a union, from which nothing leaves."""
    given = _projection(data, rescale=project, capacity=size)
    union = np.empty(0, np.intp)
    while len(union) < size and not given.fits_exactly:
        screened = given.best(per_round)
        if not screened.size:
            break
        chosen = data.run(inner, columns=screened, y=given.residual, keep=union if project else None).support
        added = screened[np.isin(screened, chosen)] if chosen.size else screened[:1]
        union = np.concatenate([union, added])[:size]
        given.add(added)
    return union
