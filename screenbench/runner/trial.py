"""One replication's data, and the timed fit of one method to it."""

import traceback
import warnings
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.clock import Span, now
from screenbench._base.errors import describe
from screenbench.families.interface import Family
from screenbench.matrix.compact import Lazy
from screenbench.matrix.interface import Matrix
from screenbench.plugins.registry import Registry
from screenbench.screening.data import Data
from screenbench.screening.fit import fit
from screenbench.screening.inputs import checked_table
from screenbench.screening.method import Method
from screenbench.screening.problem import pose, solve
from screenbench.screening.selection import Selection, strengths
from screenbench.simulation.design import Design
from screenbench.simulation.oracle import told
from screenbench.simulation.seeds import own_globals, seed_for, seed_globals
from screenbench.store.record import RANKS_KEPT, Fit

_MAX_MESSAGE, _MAX_TRACEBACK = 1000, 20_000


class Trial:
    def __init__(self, design: Design, design_seed: str, replication: int, registry: Registry) -> None:
        self._seed, self._registry = seed_for(design_seed, replication), registry
        if not design.is_built_in:
            seed_globals(self._seed)
        self.drawn = design.draw(np.random.default_rng(self._seed))
        self.truth = self.drawn.truth()
        self._table, self._family = checked_table(self.drawn.sample.X), self.drawn.response
        _freeze(self._table.matrix)
        self._design, self._groups = design, design.group_codes
        self._validating: tuple[Matrix, Family] | None = None
        self._prepared: dict[tuple[tuple[int | str, ...], bool], Data] = {}
        self._posed((), ignore_groups=False)

    def attempt(self, method: Method, method_seed: str) -> Fit:
        """Fit, turning whatever the screener raises into a failed fit."""
        with warnings.catch_warnings(record=True) as caught, np.errstate():
            warnings.simplefilter("always")
            try:
                result = self.fit(method, method_seed)
            except BaseException as error:
                details = "".join(traceback.format_exception(error))
                result = Fit("error", _text(describe(error)[:_MAX_MESSAGE]), _text(details[-_MAX_TRACEBACK:]))
        if not caught:
            return result
        distinct = dict.fromkeys(describe(warning.message) for warning in caught)  # type: ignore[arg-type]
        return replace(result, warnings=_text("; ".join(distinct)[:_MAX_MESSAGE]))

    def fit(self, method: Method, method_seed: str) -> Fit:
        seed = seed_for(self._seed, method_seed)
        data = self._own_data(method, seed)
        seed_globals(seed)
        spent: list[Span] = []

        def timed(method: Method, data: Data) -> Selection:
            start = now()
            answer = fit(method, data)
            spent.append(now().minus(start).minus(data.context.untimed).plus(data.context.elsewhere))
            return answer

        method = told(method.sized(*self._table.matrix.shape), self.truth.support)
        return self._record(solve(method, data, timed), *spent)

    def _own_data(self, method: Method, seed: int) -> Data:
        """The prepared problem, with nothing in it that an earlier screener computed or could have changed."""
        data = self._posed(method.keep, ignore_groups=method.ignore_groups).reseeded(seed)
        regression = data.regression.family.given(data.frame.basis)
        return replace(
            data, y=regression.null_residual, regression=regression, known_marginal=None, validation=self._validation
        )

    def _validation(self) -> tuple[Matrix, Family]:
        """From a stream of its own, so that asking for it changes no other data."""
        if self._validating is None:
            with own_globals(seed := seed_for(self._seed, "validation")):
                X, response = self._design.draw_more(self.drawn, np.random.default_rng(seed))
            self._validating = checked_table(X).matrix, response
        return self._validating

    def _posed(self, keep: tuple[int | str, ...], *, ignore_groups: bool) -> Data:
        if (keep, ignore_groups) not in self._prepared:
            table = replace(self._table, groups=None if ignore_groups else self._groups)
            data = self._prepared[keep, ignore_groups] = pose(table, self._family, self._registry, table.locate(keep))
            _freeze(data.frame.table.matrix)
        return self._prepared[keep, ignore_groups]

    def _record(self, selection: Selection, spent: Span) -> Fit:
        coef, intercept, tested = np.zeros(self._table.matrix.shape[1]), 0.0, {}
        if selection.coef is not None:
            tested = self.drawn.test_measures(selection.support, selection.coef, selection.intercept)
            coef, intercept = (
                (selection.coef, selection.intercept) if selection.coef.ndim == 1 else (strengths(selection.coef), 0.0)
            )
        support, ranking, coef = self.drawn.credited(selection.support, selection.ranking, coef)
        path = selection.path
        scored = (
            {} if path is None else {"path_sizes": path.sizes, "path_scores": path.scores, "criterion": path.criterion}
        )
        return Fit(
            "ok",
            seconds=spent.seconds,
            queued=spent.queued,
            support=support,
            coef=coef[support],
            intercept=intercept,
            ranking=ranking[:RANKS_KEPT],
            true_ranks=_ranks_of(self.truth.support, ranking, len(coef)),
            at_cap=selection.at_cap,
            prediction_error=self.drawn.prediction_error(coef, intercept),
            **self.drawn.links(support),  # type: ignore[arg-type]
            **tested,  # type: ignore[arg-type]
            **scored,  # type: ignore[arg-type]
        )


def _ranks_of(columns: Indices, ranking: Indices, d: int) -> Indices:
    ranks = np.zeros(d, np.intp)
    ranks[ranking] = np.arange(1, len(ranking) + 1)
    return ranks[columns]


def _freeze(matrix: Matrix) -> None:
    """NumPy lets a view be made writable again only if an array beneath it is."""
    array: object = None if isinstance(matrix, Lazy) else matrix.array
    while isinstance(array, np.ndarray):
        array.flags.writeable = False
        array = array.base


def _text(message: str) -> str:
    """Text that SQLite accepts, whatever an exception held."""
    return message.encode(errors="backslashreplace").decode()
