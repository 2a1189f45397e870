"""The one screener that is told the truth."""

from dataclasses import replace

from screenbench._base.arrays import Indices
from screenbench._base.errors import InputError
from screenbench.families.names import FAMILIES
from screenbench.screening.data import Data
from screenbench.screening.method import Method, Screener


def oracle(data: Data) -> Indices:
    """The refit on the true columns: a reference for simulations, which is never ranked."""
    raise InputError("oracle needs the true columns, so it can only be listed by itself among a scenario's screeners")


ORACLE = Screener("oracle", oracle, families=FAMILIES, reference="a reference")


def is_oracle(method: Method) -> bool:
    return method.screener.function is oracle


def told(method: Method, true: Indices) -> Method:
    """Any other method is left as it is."""
    if not is_oracle(method):
        return method
    return replace(method, screener=replace(ORACLE, function=lambda data: data.locate(true.tolist())))
