"""Compare variable screeners for data with far more predictors than samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from screenbench._base.about import VERSION
from screenbench._base.errors import InputError, InvalidOutput
from screenbench._base.hooks import hookimpl
from screenbench.api.screen import SeparationWarning, SizeCapWarning, screen
from screenbench.families.names import FAMILIES
from screenbench.metrics.metric import Metric
from screenbench.screening.data import Data
from screenbench.screening.evidence import Evidence
from screenbench.screening.method import Screener, ScreenerSpec
from screenbench.screening.path import Path
from screenbench.screening.selection import Selection, rank
from screenbench.simulation.generators import Coefficients, Mean, Noise, Predictors, Response, Sample, Simulator
from screenbench.store.record import Outcome

if TYPE_CHECKING:
    from screenbench.api.merge import merge
    from screenbench.api.read import DataFile, read
    from screenbench.api.results import Results, load
    from screenbench.api.run import run
    from screenbench.authoring.conformance import check
    from screenbench.exploration.api import Exploration, explore

__version__ = VERSION
__all__ = [
    "FAMILIES",
    "Coefficients",
    "Data",
    "DataFile",
    "Evidence",
    "Exploration",
    "InputError",
    "InvalidOutput",
    "Mean",
    "Metric",
    "Noise",
    "Outcome",
    "Path",
    "Predictors",
    "Response",
    "Results",
    "Sample",
    "Screener",
    "ScreenerSpec",
    "Selection",
    "SeparationWarning",
    "Simulator",
    "SizeCapWarning",
    "check",
    "explore",
    "hookimpl",
    "load",
    "merge",
    "rank",
    "read",
    "run",
    "screen",
]

# Workers and `--help` must not wait for what these bring in, pandas above all.
_ON_FIRST_USE = {
    "DataFile": "api.read",
    "read": "api.read",
    "Results": "api.results",
    "load": "api.results",
    "run": "api.run",
    "merge": "api.merge",
    "check": "authoring.conformance",
    "Exploration": "exploration.api",
    "explore": "exploration.api",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'screenbench' has no attribute {name!r}")
    return getattr(import_module(f"screenbench.{_ON_FIRST_USE[name]}"), name)
