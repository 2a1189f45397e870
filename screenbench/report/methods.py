"""The paragraph that says how a run was made, for a paper's methods."""

from collections.abc import Iterator, Sequence

from screenbench.analysis.results import Analysis
from screenbench.report.descriptions import by_base, describe, describe_screener, mention
from screenbench.report.names import Names
from screenbench.report.typeset import capitalised, joined
from screenbench.report.wording import count, listing, measure, replications_text
from screenbench.scenario.grids import Setting
from screenbench.store.manifest import ScreenerEntry

_PLUMBING = ("annotated_types", "llvmlite")  # on which no figure depends


def methods_paragraph(results: Analysis, names: Names) -> str:
    return joined([*_study(results, names), *_tests(results), *_software(results)], " ")


def _study(results: Analysis, names: Names) -> Iterator[str]:
    manifest = results.manifest
    equal = manifest.has_equal_replications
    yield (
        f"We ran {count(len(manifest.screeners), 'screener')} on {count(len(manifest.designs), 'simulation setting')}, "
        f"with {replications_text(manifest)}{' of each' * (len(manifest.designs) > 1)} from seed {manifest.seed}. "
        "Every screener saw the same data."
    )
    for base, cells in by_base(manifest.designs).items():
        own = "" if equal else f", with {replications_text(manifest, cells)}"
        yield capitalised(mention([base], names)) + " has " + describe(cells, names) + own + "."
    if any(
        "position" in key
        for design in manifest.designs
        for part in design.spec.values()
        if isinstance(part, dict)
        for key in part
    ):
        yield "Positions count from 0."
    entries: dict[tuple[str, bool], list[ScreenerEntry]] = {}
    for screener in manifest.screeners:
        entries.setdefault((screener.base_label or screener.label, bool(screener.grid)), []).append(screener)
    screeners = [_screener(base, own, names) for (base, _), own in entries.items()]
    yield "The screeners, with their defaults unless stated, were " + listing(screeners, len(screeners)) + "."
    yield (
        "Coverage is how often every true variable is selected, and exact recovery (correctly fitted) how often "
        "exactly those are."
    )
    if failed := sum(cell.failed for cell in results.all_cells):
        yield f"A fit that failed ({failed:,} did) counts as neither, and is left out of the means."
    if untried := sum(cell.untried > 0 for cell in results.all_cells):
        yield f"No rates are given for {count(untried, 'incomplete cell')}."


def _screener(base: str, variants: Sequence[ScreenerEntry], names: Names) -> str:
    spec = variants[0].spec
    for key in variants[0].grid:
        values = listing([*{str(own.grid.get(key)): None for own in variants}], len(variants), "or")
        spec = Setting({key: values}, 0, frozenset()).applied(spec, "method")
    text = describe_screener(spec)
    if variants[0].grid and text.startswith(f"{base} "):
        return text
    return names.label(base) + ("" if text == base.casefold() else f" ({text})")


def _tests(results: Analysis) -> Iterator[str]:
    yield "Rates have 95% Wilson intervals, and means Monte Carlo standard errors."
    if len(results.ranked) < 2:
        return
    family = f"the rivals of {listing(results.focus)}" if results.focus else "all pairs of screeners"
    yield (
        "Screeners were compared by paired, two-sided tests at the 5% level: the exact McNemar test for rates, the "
        "sign test for quantiles, and for means the more cautious of the t test and Hall's (1992) skew-corrected one, "
        "with extreme differences winsorised where they would hide a loss. "
        f"The p-values were adjusted by Holm's method over {family}, within each setting and metric."
    )
    once = " (those that differ only in name, once)" * (len(results.distinct_designs) < len(results.cells))
    ranks = listing([f"{own.kind} by {measure(own.metric)}" for own in results.standings])
    yield (
        f"Overall ranks pool the settings{once}, and order {ranks}, "
        "with ties where tests of all pairs find no difference."
    )


def _software(results: Analysis) -> Iterator[str]:
    versions: dict[str, dict[str, None]] = {}
    for run in results.contributing_runs.values():
        for name, version in run.versions.items():
            versions.setdefault(name, {})[version] = None
    if versions:
        used = [f"{name} {' or '.join(own)}" for name, own in versions.items() if name not in _PLUMBING]
        yield f"The fits were made with {listing(used, len(used))}."
    if machines := [*{machine: None for run in results.contributing_runs.values() for machine in run.hardware}]:
        yield f"Times are for one thread on {listing(machines)}."
