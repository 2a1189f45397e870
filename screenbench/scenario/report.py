"""The `report` block of a scenario, which changes no fit."""

import pathlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from annotated_types import Ge, Gt, Le

from screenbench._base import limits
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.formula import Formula, formulas_among, worked_out
from screenbench._base.parameters import Parameter, check_values, declared_by, spelling, with_known_keys
from screenbench.metrics.ranking import coverage_name
from screenbench.scenario.document import read_document
from screenbench.scenario.exhibits import each, figure_options, table_options
from screenbench.scenario.vocabulary import Vocabulary, design_member, members_named, screener_member
from screenbench.store.manifest import Manifest, MetricEntry
from screenbench.store.options import NEAR_DUPLICATE, Exhibit, ReportOptions


@dataclass(frozen=True)
class _ReportKeys:
    coverage_at: Any = None
    focus: Any = None
    rank_by: str = ""
    tables: Any = None
    figures: Any = None  # false for none at all
    math: Any = None
    near_duplicate: Annotated[float, Gt(0), Le(1)] = NEAR_DUPLICATE


REPORT_KEYS = declared_by(_ReportKeys)
_SIZE = Parameter("a size", Annotated[int, Ge(1)], None)


def coverage_sizes(given: Any) -> list[str]:
    """Read first, since published figures and the rest of the block may name the metrics that they make."""

    def size(value: Any) -> str:
        return str(formulas_among({_SIZE.name: _SIZE}, {_SIZE.name: value}).get(_SIZE.name) or _SIZE.check(value))

    sizes = _ReportKeys(**check_values(REPORT_KEYS, given)).coverage_at
    limits.enforce(
        len(sizes) if isinstance(sizes, list | tuple | range) else 1, limits.COVERAGE_SIZES, "sizes", "coverage_at"
    )
    return [*dict.fromkeys(each(sizes, "coverage_at", size))]


def report_options(given: Any, known: Vocabulary) -> ReportOptions:
    keys = _ReportKeys(**check_values(REPORT_KEYS, given))
    for n, d in dict.fromkeys(design.shape for design in known.designs.values()):
        for place, size in enumerate(known.coverage_at):
            with within("coverage_at", place):
                worked_out({_SIZE.name: _SIZE}, {_SIZE.name: Formula(size)}, n=n, d=d)
    focus = each(keys.focus, "focus", lambda word: members_named(word, known.screeners, "screener label"))
    with within("rank_by"):
        rank_by = keys.rank_by and _ranking_metric(keys.rank_by, known)
    with within("math"):
        math = dict(_typeset(word, source, known) for word, source in with_known_keys(keys.math or {}, ()).items())
    return ReportOptions(
        list(known.coverage_at),
        [*dict.fromkeys(label for labels in focus for label in labels)],
        rank_by,
        _exhibits(keys.tables, "tables", lambda own: table_options(own, known)),
        _exhibits(keys.figures or None, "figures", lambda own: figure_options(own, known)),
        keys.figures is not False,
        keys.near_duplicate,
        math,
    )


def report_options_in(file: pathlib.Path, manifest: Manifest, metrics: Sequence[MetricEntry]) -> ReportOptions:
    """A file's block, for a stored run. The rest of the file is not read, so no plugin or data file is needed."""
    document = read_document(file)
    try:
        if not (given := with_known_keys(document.content, ["report"]).get("report")):
            raise InputError("there is no `report` block")
        with within("report"):
            known = Vocabulary(
                {own.name: design_member(own.base_name, own.grid, own.spec) for own in manifest.designs},
                {
                    own.label: screener_member(own.base_label or own.label, own.grid, own.spec)
                    for own in manifest.screeners
                },
                {own.name: own.response_family for own in manifest.designs},
                metrics,
                coverage_sizes(given),
            )
            return report_options(given, known)
    except InputError as error:
        raise InputError(document.explain(error)) from None


def _ranking_metric(word: str, known: Vocabulary) -> str:
    metric = known.column(word, list(known.designs))
    tested = [*(own.name for own in known.metrics if own.is_tested), *map(coverage_name, known.coverage_at)]
    if metric not in tested:
        raise InputError(
            f"screeners are not tested on {metric}, so it cannot rank them; choose from: {', '.join(tested)}"
        )
    return metric


def _exhibits[Chosen: Exhibit](given: Any, key: str, read: Callable[[Any], Chosen]) -> list[Chosen]:
    limits.enforce(len(given) if isinstance(given, list | tuple) else 1, limits.EXHIBITS, key, key)
    found: dict[str, Chosen] = {}
    for place, own in enumerate(each(given, key, read)):
        name = own.name or f"{key.removesuffix('s')}_{place + 1}"
        if name.casefold() in found:  # which some file systems cannot tell apart
            raise InputError(f"the name {name!r} is used twice", key, place, "name")
        found[name.casefold()] = replace(own, name=name)
    return list(found.values())


def _typeset(word: str, source: Any, known: Vocabulary) -> tuple[str, str]:
    """Only what matplotlib can draw is let through, which also keeps commands such as \\input out of the LaTeX."""
    from matplotlib.mathtext import MathTextParser

    members = (*known.screeners.items(), *known.designs.items())
    names = [*(name for full, own in members for name in (own.base, full)), *known.factors, *known.columns]
    with within(word):
        if (name := spelling(word, names)) not in names:
            try:
                name = known.factor(word)
            except InputError:
                raise InputError(unknown("label, setting or metric", word, names)) from None
        if not isinstance(source, str) or source.count("$") % 2 or not source.isprintable() or not source.strip():
            raise InputError(r"expected text with mathematics between two $, in single quotes, such as '$\ell_1$-SIS'")
        for formula in source.split("$")[1::2]:
            try:
                if not formula.isascii() or re.search(r"(?<!\\)[%#&]|\^\^|\\\\|^ *$", formula):
                    raise ValueError(r"it must be in ASCII and not empty, with no %, #, & or \\")
                MathTextParser("path").parse(f"${formula}$")
            except ValueError as error:
                reason = str(error).strip().splitlines()[-1].partition("Exception: ")
                raise InputError(f"${formula}$ cannot be typeset: {reason[2] or reason[0]}") from None
    return name, source
