"""A multinomial model on a few columns, with the penalty on the length of each column's coefficients.

The objective is D / (2n) + Σ weight · ‖β‖ + ridge · ‖β‖² / 2, with β in an orthonormal basis of contrasts between
classes. A *table* has a row for each contrast and a column for each place in `order`.
"""

from typing import NamedTuple

import numpy as np

from screenbench.families.kernels.likelihoods import evaluate
from screenbench.families.loss import Loss
from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel, subroutine
from screenbench.kernels.fours import add_combination, cross_dots


class Grouped(NamedTuple):
    loss: Loss
    contrasts: Floats  # one to a row
    to_classes: Floats  # its transpose
    design: Floats  # the intercept and covariates, and then the columns, one to a row
    weights: Floats  # per row of the design; infinite for a copy of an active column
    ridge: float
    free: int  # the rows that have no penalty
    size: Indices  # one number: the places that are active. The others wait
    order: Indices  # per place, its row of the design
    places: Indices  # and the other way
    coef: Floats  # a table
    by_contrast: Floats  # this and the next: scratch, with a row of samples for each
    by_class: Floats
    numbers: Indices  # 0, 1, …


@subroutine
def predict(model: Grouped, table: Floats) -> None:
    """Leave in `by_class` the η of these coefficients for the active places."""
    terms = model.contrasts.shape[0]
    for q in range(terms):
        model.by_contrast[q].fill(0.0)
        add_combination(model.by_contrast[q], 1.0, table[q], model.design, model.order[: model.size[0]])
    for k in range(terms + 1):
        model.by_class[k].fill(0.0)
        add_combination(model.by_class[k], 1.0, model.to_classes[k], model.by_contrast, model.numbers[:terms])


@subroutine
def correlate(model: Grouped, by_class: Floats, count: int, table: Floats) -> None:
    """The mean products of these rows' contrasts with the first places' vectors."""
    terms, n = model.contrasts.shape[0], by_class.shape[1]
    for q in range(terms):
        model.by_contrast[q].fill(0.0)
        add_combination(model.by_contrast[q, :n], 1.0 / n, model.contrasts[q], by_class, model.numbers[: terms + 1])
    cross_dots(model.design, model.order[:count], model.by_contrast, model.numbers[:terms], table)


@subroutine
def objective(model: Grouped, coef: Floats) -> tuple[float, float]:
    """And D. The loss is left as evaluated there."""
    predict(model, coef)
    deviance, penalty = evaluate(model.loss, model.by_class), 0.0
    for a in range(model.free, model.size[0]):
        square = overlap(coef, coef, a)
        penalty += model.weights[model.order[a]] * np.sqrt(square) + model.ridge * square / 2
    return deviance / (2 * model.by_class.shape[1]) + penalty, deviance


@kernel
def overlap(first: Floats, second: Floats, place: int) -> float:
    total = 0.0
    for q in range(first.shape[0]):
        total += first[q, place] * second[q, place]
    return total


@kernel
def exchange(model: Grouped, a: int, b: int) -> None:
    model.order[a], model.order[b] = model.order[b], model.order[a]
    model.places[model.order[a]], model.places[model.order[b]] = a, b
    for q in range(model.coef.shape[0]):
        model.coef[q, a], model.coef[q, b] = model.coef[q, b], model.coef[q, a]
