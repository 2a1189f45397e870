"""From what a caller passes as y to a family: the one asked for, or else the one that the values leave no doubt of."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats, read_only
from screenbench._base.errors import InputError
from screenbench.families.classes import Binomial, Multinomial
from screenbench.families.counts import NegativeBinomial, Poisson
from screenbench.families.gaussian import Gaussian
from screenbench.families.interface import Family
from screenbench.families.labels import coded_labels
from screenbench.families.names import FAMILIES, Ties
from screenbench.families.survival import Cox
from screenbench.families.unmodelled import Unmodelled
from screenbench.kernels.tolerances import MAX_MAGNITUDE
from screenbench.matrix.numbers import as_numbers, row_name, unusable

MOST_CODES = 10  # whole numbers with no more values than this may be classes, counts or measurements
MOST_CLASSES = 100
MOST_COUNT = 1e15

Labels = Sequence[Any] | None
Place = Callable[[int], str]  # where a row of the response is, for messages


class AmbiguousResponse(InputError):
    """Whole numbers with a few values, and no family."""

    def __init__(self, distinct: Floats, what: str = "y", option: str = 'family="{}"') -> None:
        self.distinct = distinct
        uses = {"multinomial": "classes", "poisson": "counts", "gaussian": "measurements"}
        choices = ", ".join(f"{option.format(family)} for {use}" for family, use in uses.items())
        values = ", ".join(f"{value:g}" for value in distinct)
        super().__init__(f"{what} has only the whole numbers {values}, so say what they are: {choices}")


def read_response(y: Any, family: str | None = None, ties: Ties | None = None, rows: Labels = None) -> Family:
    """`rows` name the samples in messages."""
    values, labels = coded_labels(y, numbers_too=family == "multinomial") or (_numbers(y), [])
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim not in (1, 2):
        raise InputError(f"y must be one column, or two for survival; its shape is {values.shape}")
    _check_finite(values, rows)
    if (
        family is None
        and hasattr(getattr(y, "dtype", None), "categories")
        and not labels
        and len(np.unique(values)) > 2
    ):
        family = "multinomial"
    return bind(values, family or evident_family(values, labels), ties, labels, lambda row: f"y, {row_name(row, rows)}")


def bind(
    values: Floats,
    family: str,
    ties: Ties | None = None,
    labels: Sequence[object] = (),
    place: Place = "y, row {}".format,
) -> Family:
    """For finite numbers, which are codes if there are labels."""
    if ties and family != "cox":
        raise InputError(f"ties applies only to a cox response, and this one is {family}")
    if family not in FAMILIES:
        return Unmodelled(family, read_only(values))
    if family == "cox":
        return Cox(_checked_survival(values, place), ties or "efron")
    if values.ndim != 1:
        raise InputError(f"a {family} response must be one column; the shape of y is {values.shape}")
    if family in ("binomial", "multinomial"):
        return _classes(values, tuple(labels), family)
    if len(labels) > 2:
        raise InputError(f"a {family} response needs numbers or two labels, but y has {len(labels)}: {labels!r:.80}")
    if family == "gaussian":
        return Gaussian(values)
    no_count = (values < 0) | (values > MOST_COUNT) | (values % 1 != 0)
    _refuse_rows(no_count, values, place, "a count must be a whole number from 0 to 10¹⁵")
    return (Poisson if family == "poisson" else NegativeBinomial)(values)


def check_informative(family: Family) -> None:
    """For a user's whole response. A fold's or a simulation's may have nothing to explain, and selects nothing."""
    if family.classes and len(present := np.unique(family.values)) == 1:
        raise InputError(f"the response has only one class, {family.classes[int(present[0])]!r}")
    if family.name == "cox" and not family.values[:, 1].any():
        raise InputError("the response has no events: every time is censored")
    if family.link == "log" and not family.values.any():
        raise InputError("every count of the response is zero")


def as_columns(y: Any) -> Any:
    """scikit-survival's array, whose boolean field is the event, as a time and an event. Anything else is unchanged."""
    fields = getattr(getattr(y, "dtype", None), "names", None)
    return np.column_stack([y[name] for name in sorted(fields, key=lambda f: y.dtype[f].kind == "b")]) if fields else y


def _numbers(y: Any) -> Floats:
    return np.array(as_numbers(as_columns(y), "y"), dtype=np.float64)


def _check_finite(values: Floats, rows: Labels) -> None:
    for column in values.T if values.ndim == 2 else [values]:
        largest = np.abs(column).max(initial=0)
        if not (largest == 0 or 1 / MAX_MAGNITUDE < largest < MAX_MAGNITUDE):
            raise unusable("y", column, np.arange(len(column)), rows)


def evident_family(values: Floats, labels: Sequence[object]) -> str:
    if values.ndim == 2:
        return "cox"
    if len(labels) > 2 and (sizes := np.bincount(values.astype(np.intp))).min() == 1:
        raise InputError(
            f"the response has {len(labels):,} labels, and only one sample is {labels[int(sizes.argmin())]!r}; "
            "correct it or, if that really is a class, give the family as multinomial"
        )
    if labels:
        return "multinomial" if len(labels) > 2 else "binomial"
    if len(set(values[: 2 * MOST_CODES].tolist())) > MOST_CODES:  # which spares most responses a sort
        return "gaussian"
    distinct = np.unique(values)
    if 2 < len(distinct) <= MOST_CODES and not (distinct % 1).any():
        raise AmbiguousResponse(distinct)
    return "binomial" if len(distinct) == 2 else "gaussian"


def _classes(values: Floats, labels: tuple[object, ...], family: str) -> Family:
    if not labels and family == "binomial" and np.isin(values, (0, 1)).all():
        labels = (0, 1)
    elif not labels:
        distinct, codes = np.unique(values, return_inverse=True)
        values, labels = codes.astype(np.float64), tuple(int(v) if v.is_integer() else v for v in distinct.tolist())
    labels += (None,) * (len(labels) == 1)
    if family == "binomial" and len(labels) > 2:
        raise InputError(f"a binomial response has two values, but this has {len(labels):,}: {list(labels)!r:.80}")
    if len(labels) > min(MOST_CLASSES, max(len(values) // 2, 3)):
        raise InputError(
            f"the response has {len(labels):,} classes in {len(values):,} samples ({list(labels)!r:.60}), but there "
            f"may be at most {MOST_CLASSES}, with two samples to a class on average"
        )
    return (Binomial if family == "binomial" else Multinomial)(values, labels)


def _checked_survival(values: Floats, place: Place) -> Floats:
    if values.ndim != 2 or values.shape[1] != 2:
        raise InputError(f"y must be one column or, for cox, two: the time and the event; its shape is {values.shape}")
    times, events = values.T
    swapped = "the time comes first, and " if np.isin(times, (0, 1)).all() else ""
    if len(np.unique(events)) > MOST_CODES and not swapped:
        raise InputError("y must be one column or, for cox, a time and an event, but its second column is no event")
    _refuse_rows(~np.isin(events, (0, 1)), events, place, f"{swapped}an event is 1, or 0 for a censored time")
    _refuse_rows(times < 0, times, place, "a time cannot be negative")
    return values


def _refuse_rows(bad: Any, values: Floats, place: Place, rule: str) -> None:
    if bad.any():
        raise InputError(f"{place(int(bad.argmax()))}: {rule}, but this is {values[bad.argmax()]:g}")
