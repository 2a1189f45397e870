"""All the figures of a run."""

from itertools import islice

import numpy as np

from screenbench.analysis.results import Analysis
from screenbench.report.document import Picture
from screenbench.report.figures.canvas import Palette, house_style
from screenbench.report.figures.designs import DesignFigures
from screenbench.report.figures.grids import grid_pictures, parameter_pictures

_MOST_PANELS = 12
_MOST_GRID_FIGURES = 12


def run_pictures(results: Analysis) -> list[Picture]:
    names, remark = list(results.cells), ""
    if len(names) > _MOST_PANELS:
        remark = f"Shown for {_MOST_PANELS} of the {len(names)} designs, evenly spaced."
        names = [names[k] for k in np.linspace(0, len(names) - 1, _MOST_PANELS).round().astype(int)]
    palette = Palette([screener.label for screener in results.manifest.screeners])
    figures = DesignFigures(results, names, palette, remark)
    with house_style():
        return [
            *figures.rates(),
            *islice(grid_pictures(results, palette), _MOST_GRID_FIGURES),
            *islice(parameter_pictures(results), _MOST_GRID_FIGURES),
            *figures.budget(),
            *figures.frontier(),
            *figures.missed(),
            *figures.criterion(),
        ]
