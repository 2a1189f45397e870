"""adelie's lasso paths on a dense X, by pickles on the standard streams. It runs in an environment of its own."""

import pickle
import sys
import time
from typing import Any

import adelie
import numpy as np


def response(y: Any, family: str) -> Any:
    if family == "cox":
        return adelie.glm.cox(np.zeros(len(y)), y[:, 0].copy(), y[:, 1].copy(), tie_method="breslow")
    return getattr(adelie.glm, family)(np.eye(int(y.max()) + 1)[y.astype(int)] if family == "multinomial" else y)


def path(X: Any, y: Any, family: str, grid: Any, tolerance: float) -> tuple[Any, Any]:
    """The grid positions and columns of its non-zero coefficients. The penalty does the standardising."""
    classes = int(y.max()) + 1 if family == "multinomial" else 1
    X = np.asfortranarray(X)
    scales = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X) - X.mean(axis=0) ** 2)
    options = {"tol": tolerance, "irls_tol": tolerance, "early_exit": False, "progress_bar": False}
    # Its multinomial loss is divided by the number of classes.
    fit = adelie.grpnet(X, response(y, family), penalty=scales, lmda_path=grid / classes, **options)
    positions, coefficients = fit.betas.nonzero()
    return positions, coefficients // classes


requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
while True:  # until its input closes
    X, y, folds, *settings = pickle.load(requests)
    start = time.perf_counter()
    for fold in () if folds is None else np.unique(folds):
        path(X[folds != fold], y[folds != fold], *settings)
    answer = path(X, y, *settings)
    pickle.dump((time.perf_counter() - start, *answer), replies)
    replies.flush()
