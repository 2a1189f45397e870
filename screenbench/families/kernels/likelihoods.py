"""Each family's deviance, gradient and Hessian."""

from screenbench._base.arrays import Floats
from screenbench.families.kernels.cox import curvature_cox, curve_cox, evaluate_cox
from screenbench.families.kernels.elementary import exp, log, log1p
from screenbench.families.loss import Kind, Loss
from screenbench.kernels.compiled import kernel, part, subroutine


@subroutine
def evaluate(loss: Loss, eta: Floats) -> float:
    """D at η, leaving r in `loss.residual` and W in `loss.weights`."""
    if loss.kind == Kind.COX:
        return evaluate_cox(loss, eta[0])
    if loss.kind == Kind.BINOMIAL:
        _binomial(loss, eta[0])
    elif loss.kind == Kind.MULTINOMIAL:
        _multinomial(loss, eta)
    elif loss.dispersion[0] == 0.0:
        _poisson(loss, eta[0])
    else:
        _negative_binomial(loss, eta[0])
    total = loss.dispersion[1]
    for i in range(loss.deviances.size):
        total += loss.deviances[i]
    return total


@kernel
def curve(loss: Loss, weights: Floats, x: Floats, row: int, out: Floats) -> None:
    """W times the change in η that adds x to one of its rows, for the W that `evaluate` once left."""
    n = loss.y.shape[1]
    if loss.kind == Kind.COX:
        curve_cox(loss, weights, x, out[0])
    elif loss.kind == Kind.MULTINOMIAL:
        for other in range(loss.terms):
            for i in range(n):
                out[other, i] = weights[row, i] * ((other == row) - weights[other, i]) * x[i]
    else:
        for i in range(n):
            out[0, i] = weights[0, i] * x[i]


@kernel
def curvature(loss: Loss, x: Floats) -> float:
    """xᵀWx where the loss was last evaluated, if η has one row."""
    if loss.kind == Kind.COX:
        return curvature_cox(loss, x)
    total = 0.0
    for i in range(loss.y.shape[1]):
        total += loss.weights[0, i] * x[i] * x[i]
    return total


@kernel
def curve_each(loss: Loss, vectors: Floats, out: Floats) -> None:
    """out[a, row] is `curve` of vector a in that row, where the loss was last evaluated."""
    for a in range(vectors.shape[0]):
        for row in range(loss.terms):
            curve(loss, loss.weights, vectors[a], row, out[a, row])


@kernel
def curvature_of_each(loss: Loss, vectors: Floats, out: Floats) -> None:
    for a in range(vectors.shape[0]):
        out[a] = curvature(loss, vectors[a])


@part
def _binomial(loss: Loss, eta: Floats) -> None:
    y, residual, weights, deviances, saturated = (
        loss.y[0],
        loss.residual[0],
        loss.weights[0],
        loss.deviances,
        loss.saturated,
    )
    for i in range(y.size):
        odds = exp(-abs(eta[i]))  # of the less likely outcome
        likelier = 1.0 / (1.0 + odds)
        residual[i] = y[i] - (likelier if eta[i] > 0.0 else odds * likelier)
        weights[i] = odds * likelier * likelier
        deviances[i] = 2.0 * (log(1.0 + odds) + max(eta[i], 0.0) - y[i] * eta[i] + saturated[i])


@part
def _poisson(loss: Loss, eta: Floats) -> None:
    y, residual, weights, deviances, log_y = (
        loss.y[0],
        loss.residual[0],
        loss.weights[0],
        loss.deviances,
        loss.saturated,
    )
    for i in range(y.size):
        mean = exp(eta[i])
        residual[i], weights[i] = y[i] - mean, mean
        deviances[i] = 2.0 * (y[i] * (log_y[i] - eta[i]) - y[i] + mean)


@part
def _negative_binomial(loss: Loss, eta: Floats) -> None:
    """D is measured from the saturated Poisson model, so that fits with different dispersions can be compared."""
    y, residual, weights, deviances, log_y = (
        loss.y[0],
        loss.residual[0],
        loss.weights[0],
        loss.deviances,
        loss.saturated,
    )
    alpha = loss.dispersion[0]
    for i in range(y.size):
        mean = exp(eta[i])
        share = 1.0 / (1.0 + alpha * mean)
        residual[i], weights[i] = (y[i] - mean) * share, mean * share * (1.0 + alpha * y[i]) * share
        deviances[i] = 2.0 * (y[i] * (log_y[i] - eta[i]) - y[i] + (y[i] + 1.0 / alpha) * log1p(alpha * mean))


@part
def _multinomial(loss: Loss, eta: Floats) -> None:
    """The weights are the classes' probabilities."""
    (classes, n), chances, deviances = loss.y.shape, loss.weights, loss.deviances
    highest, total = loss.scratch[:n], loss.scratch[n:]
    for i in range(n):
        highest[i], total[i], deviances[i] = eta[0, i], 0.0, loss.saturated[i]
    for k in range(1, classes):
        for i in range(n):
            highest[i] = max(highest[i], eta[k, i])
    for k in range(classes):
        for i in range(n):
            chances[k, i] = exp(eta[k, i] - highest[i])
            total[i] += chances[k, i]
            deviances[i] += loss.y[k, i] * (highest[i] - eta[k, i])
    for i in range(n):
        deviances[i] = 2.0 * (deviances[i] + log(total[i]))
    for k in range(classes):
        for i in range(n):
            chances[k, i] /= total[i]
            loss.residual[k, i] = loss.y[k, i] - chances[k, i]
