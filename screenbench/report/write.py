"""Writing a run's files."""

import hashlib

from screenbench._base.folder import Content, Ledger
from screenbench.analysis.results import Analysis
from screenbench.report.spreadsheet import csv_pieces, to_csv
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
    # Imported only now, so that a rerun with nothing to do does not wait for them.
    from screenbench.report.content import run_report
    from screenbench.report.exhibits import exhibits_of
    from screenbench.report.html import to_html
    from screenbench.report.latex import figure_float, paragraph, to_document, to_latex
    from screenbench.report.markdown import to_markdown

    exhibits = exhibits_of(results)
    document = run_report(results, exhibits)
    files: dict[str, Content] = {
        "summary.csv": summary,
        "fits.csv": csv_pieces(results.fits_by_design()),
        "comparisons.csv": csv_pieces(results.comparisons_by_design()),
        # Each is rendered only when its turn comes to be written.
        "report.md": map(to_markdown, [document]),
        "report.html": to_html(document),
        "tables.tex": map(to_document, [exhibits.all_tables]),
        "methods.tex": paragraph(exhibits.methods),
    }
    files |= {f"tables/{table.name}.tex": map(to_latex, [table]) for table in exhibits.all_tables}
    for picture in exhibits.pictures:
        forms: dict[str, Content] = {"png": picture.png, "pdf": picture.pdf, "tex": figure_float(picture)}
        files |= {f"figures/{picture.name}.{suffix}": content for suffix, content in forms.items()}
    ledger.replace({**files, **study}, stamp)
