"""A scenario's `report` block, with every name in it resolved.

A factor is a setting of the designs, such as `n` or `predictors.rho`; one of the screeners, such as `screener.size`;
or one of the three below.
"""

from dataclasses import dataclass, field

DESIGN, SCREENER, METRIC = "design", "screener", "metric"
OF_SCREENER = "screener."
NEAR_DUPLICATE = 0.9  # the absolute correlation from which one of a file's columns may stand in for another
# A little under those of LaTeX's two-column article, which are narrower than most journals'.
INCHES = {"column": 3.15, "page": 6.45}


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    name: str
    metrics: list[str] = field(default_factory=list)  # columns of the summary; if none, the usual ones
    designs: list[str]
    screeners: list[str]
    caption: str = ""
    inches: float | None = None


@dataclass(frozen=True, kw_only=True)
class TableOptions(Exhibit):
    rows: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    digits: dict[str, int] = field(default_factory=dict)  # by metric, with "" for all others
    uncertainty: bool | None = None  # beside each figure; by default where there is room


@dataclass(frozen=True, kw_only=True)
class FigureOptions(Exhibit):
    x: str
    lines: str = SCREENER
    panels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReportOptions:
    coverage_at: list[str] = field(default_factory=list)  # sizes, as formulas
    focus: list[str] = field(default_factory=list)  # labels
    rank_by: str = ""  # a metric
    tables: list[TableOptions] = field(default_factory=list)
    figures: list[FigureOptions] = field(default_factory=list)
    has_figures: bool = True
    near_duplicate: float = NEAR_DUPLICATE
    math: dict[str, str] = field(default_factory=dict)  # how a label, a factor or a metric is typeset
