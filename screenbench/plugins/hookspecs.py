"""The hooks that a plugin may implement."""

from screenbench._base.hooks import hookspec
from screenbench.metrics.metric import Metric
from screenbench.screening.method import Screener
from screenbench.simulation.generators import Generator


@hookspec
def screenbench_screeners() -> list[Screener]:
    """Return screeners, for `method:` in a scenario and for `screen()`."""
    raise NotImplementedError


@hookspec
def screenbench_generators() -> list[Generator]:
    """Return generators, such as `Predictors`, `Noise` and `Response`, for `kind:` in a design."""
    raise NotImplementedError


@hookspec
def screenbench_metrics() -> list[Metric]:
    """Return metrics, each of which becomes a column of fits.csv and summary.csv."""
    raise NotImplementedError
