"""The limits past which input is refused at once. All lie well above real use."""

from screenbench._base.errors import InputError

SCENARIO_BYTES = 2_000_000
SCENARIO_VALUES = 500_000  # with aliases expanded
DESIGNS = 10_000  # with grids expanded
SCREENERS = 200  # with grids expanded
COVERAGE_SIZES = 20
EXHIBITS = 100  # tables, or figures, that a report is asked for
COPIED_BYTES = 500_000_000  # of one file, into a run's folder
FITS = 20_000_000
COLUMNS = 50_000_000
MATRIX_ELEMENTS = 4_000_000_000  # that are drawn
PARAMETERS = 10_000  # of one fit by likelihood, whose Hessian is dense


def enforce(count: int, limit: int, what: str, *location: str | int) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} is past the limit of {limit:,}", *location)


def job_memory(n: int, d: int, has_test_sample: bool) -> int:
    """A generous estimate of the bytes that one worker needs: its libraries, each X, and two working copies."""
    return 250_000_000 + (3 + has_test_sample) * 8 * n * d


def compact_job_memory(n: int, d: int, held: int, is_spread_out: bool) -> int:
    """The same where X is scanned as it lies: what is `held` of it, each column's name and scores, and a long path."""
    return 300_000_000 + held + 700 * d + 32 * n * min(n // 3, d) + 16 * n * d * is_spread_out


def report_memory(designs: int, screeners: int, replications: int) -> int:
    """The same for the reports: libraries and figures, each cell and fit, and one design's rows of the CSV files."""
    cells = designs * screeners
    return 350_000_000 + cells * (20_000 + 240 * replications) + 1500 * screeners * (replications + 3 * screeners)


def report_bytes(designs: int, screeners: int, replications: int) -> int:
    """On disk. With many screeners most of it is comparisons.csv, with 14 metrics for each pair of them."""
    return 12_000_000 + designs * screeners * (8000 + 420 * replications + 880 * (screeners - 1))
