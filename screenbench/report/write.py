"""Writing a run's files."""

import hashlib
from dataclasses import replace

from screenbench._base.folder import Content, Ledger
from screenbench.analysis.published import reproductions
from screenbench.analysis.results import Analysis
from screenbench.report import tables
from screenbench.report.descriptions import describe_design
from screenbench.report.document import Section, Table
from screenbench.report.spreadsheet import csv_pieces, to_csv
from screenbench.report.standings import overall_table
from screenbench.report.study import study_files
from screenbench.runner.identity import harness_digest


def write_reports(results: Analysis, ledger: Ledger, *, force: bool) -> None:
    summary = to_csv(results.summary)
    code = harness_digest(("report/**/*.py", "report/templates/*", "analysis/*.py", "metrics/*.py"))
    shown = (results.manifest.to_json(), summary, str(results.contributing_runs), str(results.folder), code)
    study = study_files(results)
    stamp = hashlib.sha256(b"".join(["".join(shown).encode(), *study.values()])).hexdigest()
    if ledger.shows(stamp) and not force:
        return
    # Imported only now, so that a rerun with nothing to do does not wait for matplotlib.
    from screenbench.report.content import run_report
    from screenbench.report.figures.run import run_pictures
    from screenbench.report.html import to_html
    from screenbench.report.latex import to_latex
    from screenbench.report.markdown import to_markdown

    document = run_report(results, run_pictures(results))
    files: dict[str, Content] = {
        "summary.csv": summary,
        "fits.csv": csv_pieces(results.fits_by_design()),
        "comparisons.csv": csv_pieces(results.comparisons_by_design()),
        # Each is rendered only when its turn comes to be written.
        "report.md": map(to_markdown, [document]),
        "report.html": map(to_html, [document]),
        "tables.tex": map(to_latex, map(_paper_tables, [results])),
    }
    ledger.replace({**files, **picture_files(document), **study}, stamp)


def picture_files(document: Section) -> dict[str, bytes]:
    return {
        f"figures/{picture.name}.{suffix}": content
        for picture in document.pictures()
        for suffix, content in (("png", picture.png), ("pdf", picture.pdf))
    }


def _paper_tables(results: Analysis) -> list[Table]:
    key = tables.key(results)
    found = [overall_table(results)]
    for design in results.manifest.designs:
        replications = results.manifest.replications_of(design)
        caption = f"{design.name}, {replications} replications: {describe_design(design)}. {key}"
        found.append(replace(tables.main_table(results, design), caption=caption))
        found += [
            replace(own, caption=f"{design.name}: further metrics.") for own in tables.further_tables(results, design)
        ]
        found += [
            replace(own, caption=f"{design.name}: {own.caption}") for own in tables.inclusion_tables(results, design)
        ]
    if printed := list(reproductions(results)):
        sources = "; ".join(dict.fromkeys(item.printed.source for item in printed))
        found.append(replace(tables.published_table(printed), caption=f"Printed and reproduced figures. {sources}."))
    return found
