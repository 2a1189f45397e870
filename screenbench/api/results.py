"""`screenbench.Results` and `screenbench.load`."""

import os
import pathlib

from screenbench.analysis.results import Analysis
from screenbench.report.brief import brief_report
from screenbench.report.text import to_text


class Results(Analysis):
    """A run's `summary`, `fits` and `comparisons`, as DataFrames. It displays as a short report."""

    def __repr__(self) -> str:
        return to_text(brief_report(self, mark="*"))

    def _repr_html_(self) -> str:
        from screenbench.report.html import to_fragment

        return to_fragment(brief_report(self, mark="Bold"))


def load(folder: str | os.PathLike[str]) -> Results:
    """Open the results of a run. No plugin's code is run."""
    return Results.read(pathlib.Path(folder))
