"""Every design with all its metrics, folded behind a line that names its leaders."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from screenbench.analysis.contest import Lead
from screenbench.analysis.focus import duels, metric_for
from screenbench.analysis.results import Analysis
from screenbench.report import tables
from screenbench.report.descriptions import by_base, describe
from screenbench.report.document import Block, Paragraph, Section
from screenbench.report.entries import cell_entry
from screenbench.report.names import Names
from screenbench.report.wording import is_percentage, listing, replications_text, title
from screenbench.scenario.settings import settings_of
from screenbench.store.manifest import DesignEntry

_FEW = 3


def filtered(
    heading: str, opening: Sequence[Block], designs: Sequence[Section], keys: Iterable[str], names: Names
) -> Section:
    """With a menu for each of these settings that differs among them, unless they are few."""
    section = Section(heading, [*opening, *designs])
    menus = {key: names.setting(key) for key in keys if len(section.values_of(key)) > 1}
    return replace(section, filters=menus if len(designs) > _FEW else None)


def leaders_text(metric: str, lead: Lead, best: str, among: str = "") -> str:
    """`best` is the first leader's figure."""
    (first, *tied), opening = lead.leaders, title(metric) + f" among the {among}" * bool(among)
    if tied and not lead.marked:
        return f"{opening}: no clear leader, at best {best}."
    return f"{opening}: {first} {best}" + (f", not clearly ahead of {listing(tied, 3)}." if tied else ".")


def designs_section(results: Analysis, names: Names) -> Section:
    manifest, key = results.manifest, tables.key(results)
    keys = dict.fromkeys(["design", *(key for design in manifest.designs for key in design.grid), "n", "d"])
    has_grids = len(by_base(manifest.designs)) < len(manifest.designs)
    outcomes: dict[str, list[str]] = {}
    for label in results.focus:
        for duel in duels(results, label, metric_for(results, label)):
            outcomes.setdefault(duel.design, []).append(f"{label} {duel.result} against {duel.rival}.")
    sections = []
    for design in manifest.designs:
        # With the numbers that any formulas come to.
        settings = settings_of(design.spec, design.grid) | {key: design.spec[key] for key in ("n", "d")}
        described = f"{describe([design], names)}; {replications_text(manifest, [design])}."
        own = [tables.main_table(results, design), *tables.further_tables(results, design)]
        sections.append(
            Section(
                design.name,
                [
                    Paragraph(" ".join([described, *design.notes])),
                    *(replace(table, key=f"{described} {key}") for table in own),
                    *tables.inclusion_tables(results, design),
                ],
                folded=True,
                aside=" ".join([*_leaders(results, design), *outcomes.get(design.name, [])]),
                settings=({"design": design.base_name} if has_grids else {})
                | {key: str(value) for key, value in settings.items()},
            )
        )
    return filtered("Designs", [Paragraph(f"Open a design for all its metrics. {key}")], sections, keys, names)


def _leaders(results: Analysis, design: DesignEntry) -> Iterator[str]:
    cells = results.cells[design.name]
    for name in dict.fromkeys(standing.metric for standing in results.standings):
        if (lead := results.leads[design.name][name]).leaders and (
            name != "coverage" or results.has_signal(design.name)
        ):
            unit = "%" * is_percentage(name, results.metrics[name].kind)
            yield leaders_text(name, lead, cell_entry(results, cells[lead.leaders[0]], name).text + unit)
    if failed := sum(cell.failed for cell in cells.values()):
        yield f"Failed fits: {failed:,}."
