"""The copy of a run's scenario and code, with what a reader needs to run it again."""

from screenbench._base.folder import DATA_LIST, SCENARIO_FILE, STUDY
from screenbench.analysis.results import Analysis
from screenbench.report.document import Block, Bullets, Code, Paragraph, Section
from screenbench.report.markdown import to_markdown
from screenbench.report.wording import listing
from screenbench.store.sqlite import open_store


def study_files(results: Analysis) -> dict[str, bytes]:
    with open_store(results.folder) as store:
        files = store.study()
    if not files:  # from before they were kept
        return {}
    versions = {
        f"{name} {version}": None
        for run in results.contributing_runs.values()
        for name, version in run.versions.items()
    }
    blocks: list[Block] = [
        Paragraph("To make these fits again, run this in the folder above, and compare the two fits.csv:"),
        Code(f"screenbench run {STUDY}/{SCENARIO_FILE} --out again"),
        *map(Paragraph, gaps(results, files)),
        Paragraph("They were made with these versions. Another NumPy may draw other data."),
        Bullets(list(versions)),
    ]
    files = {"README.md": to_markdown(Section(results.manifest.name, blocks)).encode(), **files}
    return {f"{STUDY}/{name}": content for name, content in files.items()}


def gaps(results: Analysis, files: dict[str, bytes]) -> list[str]:
    """What the copy lacks."""
    data = [line.partition("  ")[2] for line in files.get(DATA_LIST, b"").decode(errors="replace").splitlines()]
    objects = [screener.label for screener in results.manifest.screeners if not screener.replayable]
    found = {
        f"First put these data files in {STUDY}/, as {DATA_LIST} lists them: {listing(data)}.": data,
        f"These screeners were Python objects, whose code is not here: {listing(objects)}.": objects,
    }
    return [text for text, names in found.items() if names]
