"""Resamples of a large table are fitted side by side, which must change nothing."""

import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import likelihoods
from screenbench import Screener, explore

FEW = {"folds": 4, "subsamples": 6, "permutations": 1, "splits": 6}


@pytest.fixture
def share_any_table(monkeypatch):
    def share():
        monkeypatch.setenv("OMP_NUM_THREADS", "3")
        monkeypatch.setattr("screenbench._base.threads._LEAST_TABLE", 1)

    return share


@pytest.mark.parametrize(("family", "groups"), [("binomial", None), ("cox", None), ("gaussian", np.arange(90) // 2)])
def test_threads_give_the_same_files(family, groups, share_any_table):
    X, y = likelihoods.problem(family.replace("gaussian", "poisson"), 0, n=90, d=60)
    with threadpool_limits(1):
        expected = explore(X, y, family=family, groups=groups, **FEW).files()
        share_any_table()
        assert explore(X, y, family=family, groups=groups, **FEW).files() == expected


@pytest.mark.parametrize("thread_safe", [False, True])
def test_a_plugin_leaves_the_main_thread_only_if_it_says_that_it_may(thread_safe, share_any_table):
    seen = set()
    mine = Screener("mine", lambda: seen.add(threading.current_thread()) or [0], thread_safe=thread_safe)
    share_any_table()
    explore(*likelihoods.problem("poisson", 0), [{"method": "sis", "then": mine}], family="gaussian", **FEW)
    assert (seen != {threading.main_thread()}) == thread_safe
