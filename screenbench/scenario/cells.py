"""An entry of `designs` as named cells, each with its replications and published figures."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from annotated_types import Ge

from screenbench._base.errors import InputError, unknown, within
from screenbench._base.parameters import Parameter, check_values, declared_by, spelling, with_known_keys
from screenbench.plugins.registry import Registry
from screenbench.scenario.designs import DESIGN_KEYS, resolve_design
from screenbench.scenario.grids import Variation, checked_name, name_with, shown
from screenbench.scenario.model import NamedDesign
from screenbench.store.manifest import Published

_OWN_KEYS = ("name", "grid", "cases", "replications", "published")
_REPLICATIONS = Parameter("replications", Annotated[int, Ge(1)] | None, None)
_FIGURE = Parameter("a published figure", float, None)


@dataclass(frozen=True)
class _PublishedKeys:
    source: str
    note: str = ""
    replications: Annotated[int, Ge(1)] | None = None
    where: dict[str, Any] | None = None


_PUBLISHED = declared_by(_PublishedKeys)


def variation_of(spec: Any) -> Variation:
    given = with_known_keys(spec, _OWN_KEYS)
    variation = Variation.of(given.get("cases"), given.get("grid"), _spelt)
    if "replications" in variation.grid:
        raise InputError("replications cannot be crossed; give it beside n, or in `cases`", "grid", "replications")
    return variation


def _spelt(key: str) -> str:
    head, dot, parameter = key.partition(".")
    head = spelling(head, known := [*DESIGN_KEYS, "replications"])
    if head not in known or (dot and head in ("n", "d", "replications")):
        hint = "; a generator's parameter is written like predictors.rho"
        raise InputError(unknown("grid key", key, DESIGN_KEYS) + hint, key)
    return head + dot + parameter


def expand(
    spec: Any, default_name: str, labels: Collection[str], columns: Collection[str], registry: Registry
) -> Iterator[NamedDesign]:
    """`labels` are the screeners', and `columns` the summary's that a figure may be published for."""
    given = with_known_keys(spec, (*_OWN_KEYS, *DESIGN_KEYS))
    for key in given.keys() - {*_OWN_KEYS, *DESIGN_KEYS}:
        raise InputError(unknown("key", key, (*_OWN_KEYS, *DESIGN_KEYS)), key)
    base_name, variation = checked_name(given.get("name", default_name), "name"), variation_of(given)
    settings = list(variation)
    own_values = [{key: value for key, value in own.values.items() if key != "replications"} for own in settings]
    with within("published"):
        published = _published(given.get("published"), own_values, labels, columns)
    base = {key: value for key, value in given.items() if key not in _OWN_KEYS}
    for setting, values in zip(settings, own_values, strict=True):
        with setting.blamed():
            replications = _REPLICATIONS.check(setting.values.get("replications", given.get("replications")))
            design = resolve_design(replace(setting, values=values).applied(base, "kind"), registry)
        grid = {key: shown(value, variation.folder) for key, value in values.items()}
        printed = tuple(figure for where, figure in published if where == values)
        yield NamedDesign(name_with(base_name, grid), base_name, grid, design, printed, replications)


def _published(
    spec: Any, cells: list[dict[str, Any]], labels: Collection[str], columns: Collection[str]
) -> list[tuple[Mapping[str, Any], Published]]:
    """Each printed figure, with the values of the cell that it belongs to."""
    found: list[tuple[Mapping[str, Any], Published]] = []
    for position, entry in enumerate(spec if isinstance(spec, list) else [spec] if spec else []):
        with within(*([position] if isinstance(spec, list) else [])):
            given = with_known_keys(entry, (*labels, *_PUBLISHED))
            keys = _PublishedKeys(**check_values(_PUBLISHED, {k: given.pop(k) for k in _PUBLISHED if k in given}))
            if (where := keys.where or {}) not in cells:
                raise InputError(
                    f"`where` must give one of the grid's values for each of: {', '.join(cells[0])}", "where"
                )
            for label, figures in given.items():
                with within(label):
                    if label not in labels:
                        raise InputError(unknown("screener label", label, labels))
                    for column, value in with_known_keys(figures, columns).items():
                        if column not in columns:
                            raise InputError(unknown("metric", column, columns), column)
                        figure = Published(
                            label, column, _FIGURE.check(value), keys.source, keys.note, keys.replications
                        )
                        found.append((where, figure))
    return found
