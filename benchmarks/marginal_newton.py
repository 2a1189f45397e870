"""Each column's own maximum likelihood fit in NumPy, with Newton's method run on a block of columns at once."""

from collections.abc import Callable

import numpy as np

from screenbench._base.arrays import Floats, Indices

_BLOCK = 1 << 16  # numbers, which stay in cache: several times as fast as all the columns together
_CONVERGED, _MOST_STEPS, _LONGEST_STEP = 1e-6, 30, 2.0

# From columns × n values and columns × p parameters, to the log-likelihoods, their gradients and information.
Expansion = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]


def numpy_sis(X: Floats, y: Floats, size: int, *, family: str) -> Indices:
    order = np.argsort(-y[:, 0], kind="stable") if family == "cox" else np.arange(len(y))
    expand, start = {"binomial": _logistic, "poisson": _poisson, "cox": _cox, "multinomial": _softmax}[family](y[order])
    best, width = [], max(_BLOCK // len(y), 1)
    for first in range(0, X.shape[1], width):
        block = np.ascontiguousarray(X[order, first : first + width].T)
        block -= block.mean(axis=1, keepdims=True)
        block /= np.sqrt(np.einsum("ji,ji->j", block, block) / len(y))[:, None]
        best.append(_maxima(expand, block, start))
    return np.sort(np.argsort(-np.concatenate(best), kind="stable")[:size])


def _maxima(expand: Expansion, block: Floats, start: Floats) -> Floats:
    """Columns drop out as they converge."""
    parameters, best, left = np.tile(start, (len(block), 1)), np.empty(len(block)), np.arange(len(block))
    for _ in range(_MOST_STEPS):
        values, gradients, information = expand(block, parameters)
        steps = np.linalg.solve(information + 1e-12 * np.eye(len(start)), gradients[..., None])[..., 0]
        promised = np.einsum("jp,jp->j", steps, gradients)
        best[left], going = values + promised / 2, promised > _CONVERGED
        parameters += steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        if not going.all():
            block, parameters, left = block[going], parameters[going], left[going]
        if not left.size:
            break
    return best


def _canonical(
    x: Floats, y: Floats, theta: Floats, cumulants: Floats, means: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    observed, weighted = np.column_stack([np.full(len(x), y.sum()), x @ y]), weights * x
    gradients = observed - np.column_stack([means.sum(axis=1), np.einsum("ji,ji->j", means, x)])
    across = weighted.sum(axis=1)
    information = np.column_stack([weights.sum(axis=1), across, across, np.einsum("ji,ji->j", weighted, x)])
    return np.einsum("jp,jp->j", theta, observed) - cumulants.sum(axis=1), gradients, information.reshape(-1, 2, 2)


def _logistic(y: Floats) -> tuple[Expansion, Floats]:
    def expand(x: Floats, theta: Floats) -> tuple[Floats, Floats, Floats]:
        odds = np.exp(theta[:, :1] + theta[:, 1:] * x)
        total = 1 + odds
        chances = odds / total
        return _canonical(x, y, theta, np.log(total), chances, chances / total)

    return expand, np.array([np.log(y.mean() / (1 - y.mean())), 0])


def _poisson(y: Floats) -> tuple[Expansion, Floats]:
    def expand(x: Floats, theta: Floats) -> tuple[Floats, Floats, Floats]:
        means = np.exp(theta[:, :1] + theta[:, 1:] * x)
        return _canonical(x, y, theta, means, means, means)

    return expand, np.array([np.log(y.mean()), 0])


def _cox(y: Floats) -> tuple[Expansion, Floats]:
    """For times that descend, with Breslow's ties."""
    times, events = y.T
    ends, deaths = np.unique(np.searchsorted(-times, -times[events > 0], side="right") - 1, return_counts=True)

    def expand(x: Floats, theta: Floats) -> tuple[Floats, Floats, Floats]:
        risks, observed = np.exp(theta * x), x @ events
        total, weighted = risks.cumsum(axis=1)[:, ends], risks * x
        means, squares = (values.cumsum(axis=1)[:, ends] / total for values in (weighted, weighted * x))
        gradients, information = observed - means @ deaths, (squares - means**2) @ deaths
        return theta[:, 0] * observed - np.log(total) @ deaths, gradients[:, None], information[:, None, None]

    return expand, np.zeros(1)


def _softmax(y: Floats) -> tuple[Expansion, Floats]:
    """The parameters are each class's level, and then its slope, against the last class."""
    members = (y == np.arange(y.max())[:, None]).astype(float)
    terms, counts = len(members), members.sum(axis=1)

    def expand(x: Floats, theta: Floats) -> tuple[Floats, Floats, Floats]:
        odds = np.exp(theta[:, :terms, None] + theta[:, terms:, None] * x[:, None])
        total = 1 + odds.sum(axis=1)
        chances = odds / total[:, None]
        both = np.concatenate([chances, chances * x[:, None]], axis=1)
        observed, expected = np.column_stack([np.tile(counts, (len(x), 1)), x @ members.T]), both.sum(axis=2)
        information, k = -both @ both.transpose(0, 2, 1), np.arange(terms)
        information[:, k, k] += expected[:, :terms]
        information[:, k, k + terms] += expected[:, terms:]
        information[:, k + terms, k] += expected[:, terms:]
        information[:, k + terms, k + terms] += np.einsum("jki,ji->jk", both[:, terms:], x)
        return np.einsum("jp,jp->j", theta, observed) - np.log(total).sum(axis=1), observed - expected, information

    return expand, np.concatenate([np.log(counts / (len(y) - counts.sum())), np.zeros(terms)])
