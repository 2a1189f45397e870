"""What goes from a run into a paper: its tables, figures and methods."""

from dataclasses import dataclass, replace

from screenbench.analysis.published import reproductions
from screenbench.analysis.results import Analysis
from screenbench.report.descriptions import by_base
from screenbench.report.document import Picture, Table
from screenbench.report.methods import methods_paragraph
from screenbench.report.names import FileNames, Names
from screenbench.report.pivot import pivot
from screenbench.report.standings import overall_table
from screenbench.report.tables import published_table
from screenbench.store.options import TableOptions


@dataclass(frozen=True)
class Exhibits:
    names: Names
    tables: list[Table]  # those that the scenario asks for, or one for each design and its grid
    standings: Table
    published: Table | None
    pictures: list[Picture]
    has_more_figures: bool  # than are drawn unasked
    methods: str

    @property
    def all_tables(self) -> list[Table]:
        return [*self.tables, self.standings, *filter(None, [self.published])]


def exhibits_of(results: Analysis) -> Exhibits:
    manifest, names = results.manifest, Names.of(results.manifest)
    files = FileNames(own.name for own in manifest.report.tables)
    standings = overall_table(results)
    rows = [[replace(label, text=names.label(label.text)), *rest] for label, *rest in standings.rows]
    standings = replace(standings, rows=rows, name=files.new("standings"))
    printed = list(reproductions(results))
    published = replace(published_table(printed), name=files.new("published")) if printed else None
    labels = [screener.label for screener in manifest.screeners]
    chosen = manifest.report.tables or [
        TableOptions(name=files.new(base), designs=[design.name for design in cells], screeners=labels)
        for base, cells in by_base(manifest.designs).items()
    ]
    tables = [pivot(results, names, options) for options in chosen]
    return Exhibits(names, tables, standings, published, *_pictures(results, names), methods_paragraph(results, names))


def _pictures(results: Analysis, names: Names) -> tuple[list[Picture], bool]:
    if not results.manifest.report.has_figures:
        return [], False
    # Imported only now, so that a report without figures does not wait for matplotlib.
    from screenbench.report.figures.run import run_pictures

    return run_pictures(results, names)
