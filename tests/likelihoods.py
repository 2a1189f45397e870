"""The families written out plainly, with dense Hessians and general optimisers, as the truth for their tests."""

import subprocess

import numpy as np
from scipy import optimize, special, stats

MODELLED = ["binomial", "poisson", "negative_binomial", "cox", "multinomial"]


def problem(family, seed=0, n=80, d=60, strength=1.0, rho=0.3):
    """Columns 0, 1 and 2 are true. Cox's times are heavily tied."""
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - rho) * rng.standard_normal((n, d)) + np.sqrt(rho) * rng.standard_normal((n, 1))
    eta = strength * X[:, :3] @ [1.0, -1.0, 0.8]
    if family == "binomial":
        y = (rng.random(n) < special.expit(1.5 * eta - 0.5)).astype(float)
    elif family == "cox":
        y = np.column_stack([np.ceil(10 * rng.exponential(np.exp(-eta))), rng.random(n) < 0.75])
    elif family == "multinomial":
        y = (1.5 * strength * X[:, :3] + rng.gumbel(size=(n, 3))).argmax(axis=1).astype(float)
    else:
        spread = rng.gamma(3, 1 / 3, n) if family == "negative_binomial" else 1
        y = rng.poisson(spread * np.exp(1 + eta / 2)).astype(float)
    return np.asarray(X * rng.uniform(0.1, 10, d) + rng.normal(0, 5, d), order="CF"[seed % 2]), y


def standard(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def target(family, y, shrunk=False):
    """With a row for each class of a multinomial."""
    y = np.eye(int(y.max()) + 1)[y.astype(int)].T if family == "multinomial" else y
    if shrunk and family in ("binomial", "multinomial"):
        return (y.shape[-1] * y + y.mean(axis=-1, keepdims=True)) / (y.shape[-1] + 1)
    return y


def expansion(family, y, eta, *, efron=True, alpha=None):
    """The deviance, and the log-likelihood's gradient and negated Hessian in the flattened η."""
    if family == "binomial":
        mu = special.expit(eta)
        deviance = special.rel_entr(y, mu) + special.rel_entr(1 - y, special.expit(-eta))
        return 2 * deviance.sum(), y - mu, np.diag(mu * (1 - mu))
    if family == "multinomial":
        p = special.softmax(eta, axis=0)
        W = np.block([[np.diag(a * ((j == k) - b)) for k, b in enumerate(p)] for j, a in enumerate(p)])
        return 2 * special.rel_entr(y, p).sum(), y - p, W
    if family == "cox":
        return _cox(*y.T, eta, efron)
    mu = np.exp(eta)
    if not alpha:
        return 2 * special.kl_div(y, mu).sum(), y - mu, np.diag(mu)
    fitted, saturated = stats.nbinom.logpmf(y, 1 / alpha, 1 / (1 + alpha * mu)), stats.poisson.logpmf(y, y)
    weights = mu * (1 + alpha * y) / (1 + alpha * mu) ** 2
    return 2 * (saturated - fitted).sum(), (y - mu) / (1 + alpha * mu), np.diag(weights)


def _cox(times, events, eta, efron):
    deviance, r, W = -2 * events @ eta, events.copy(), np.zeros((len(eta), len(eta)))
    for time in np.unique(times[events == 1]):
        tied = (times == time) & (events == 1)
        for death in range(tied.sum()):
            risks = np.exp(eta) * ((times >= time) - efron * tied * death / tied.sum())
            p = risks / risks.sum()
            deviance, r, W = deviance + 2 * np.log(risks.sum()), r - p, W + np.diag(p) - np.outer(p, p)
    return deviance, r, W


def design(family, columns):
    """With the intercept, and one copy for each class."""
    Z = np.column_stack([np.ones(len(columns))] * (family != "cox") + [columns])
    return np.kron(np.eye(3), Z) if family == "multinomial" else Z


def fit(family, y, columns, offset=0.0, **options):
    """η at the maximum likelihood, for a `target`, and the expansion there."""
    Z, shape = design(family, columns), y.shape if family == "multinomial" else len(y)
    eta = np.zeros(shape) + offset + (np.log(y.mean()) if family in ("poisson", "negative_binomial") else 0)
    for _ in range(200):
        _, r, W = expansion(family, y, eta, **options)
        step = (Z @ np.linalg.lstsq(Z.T @ W @ Z, Z.T @ r.ravel(), rcond=1e-12)[0]).reshape(shape)
        eta += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-9:
            break
    return eta, *expansion(family, y, eta, **options)


def dispersion(y, columns):
    def profile(log_alpha):
        return fit("negative_binomial", y, columns, alpha=np.exp(log_alpha))[1]

    return np.exp(optimize.minimize_scalar(profile, bounds=(-8, 3), method="bounded", options={"xatol": 1e-7}).x)


def in_r(folder, code, **arrays):
    """The numbers that some R code passes to `give`, a call to a row."""
    for name, values in arrays.items():
        np.savetxt(folder / name, values, fmt="%.17g")
    lines = [f'{name} <- drop(unname(as.matrix(read.table("{name}"))))' for name in arrays]
    script = "\n".join([*lines, 'give <- function(x) cat(sprintf("%.17g", as.numeric(x)), "\\n")', code])
    done = subprocess.run(["Rscript", "-"], input=script, cwd=folder, capture_output=True, text=True, check=True)
    return [np.array(line.split(), dtype=float) for line in done.stdout.splitlines()]
