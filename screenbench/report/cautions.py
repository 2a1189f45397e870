"""What, in a cell, would mislead a reader of its numbers alone."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from screenbench.analysis.cells import NOT_RUN, Cell
from screenbench.analysis.contest import replications_to_separate
from screenbench.analysis.results import Analysis
from screenbench.report.wording import count, listing
from screenbench.runner.shards import owners

FAILED_MARK = "†"
_OFTEN = 0.05  # of a cell's fits
_FAILURE_RULE = (
    "A failed fit counts as neither covered nor correctly fitted; "
    "the other metrics average only the fits that finished."
)


def has_large_model(results: Analysis, cell: Cell) -> bool:
    """Whether good coverage comes with a model much larger than the true one."""
    row, true = results.rows[cell], cell.true_count
    leads = cell.screener.label in results.leads[cell.design.name]["coverage"].marked
    return bool(true and (leads or row["coverage"] >= 50) and cell.is_large(row["model_size"]))


def notes(results: Analysis, cell: Cell) -> str:
    """In a few words, for a table."""
    capped, warned = int(cell.at_cap.sum()), int((cell.warnings != "").sum())
    found = {
        "reference": cell.screener.reference,
        "incomplete": cell.untried,
        "as linear": cell.as_linear,
        "large model": has_large_model(results, cell),
        f"{capped} at cap": capped,
        f"{warned} warned": warned,
    }
    return ", ".join(text for text, applies in found.items() if applies)


def cautions(results: Analysis) -> Iterator[str]:
    """In sentences, for the top of a report."""
    failed: dict[str, int] = {}
    capped: dict[str, int] = {}
    incomplete: dict[str, int] = {}
    large: dict[str, int] = {}
    for cell in results.all_cells:
        amounts = (
            cell.failed,
            int(cell.at_cap.sum()),
            int(cell.untried > 0),
            int(has_large_model(results, cell)),
        )
        for tally, amount in zip((failed, capped, incomplete, large), amounts, strict=True):
            if amount:
                tally[cell.screener.label] = tally.get(cell.screener.label, 0) + amount
    if failed:
        yield f"Fits failed for {_tallied(failed, 'fit', most=20)}. {_FAILURE_RULE}"
    if incomplete:
        yield (
            f"Fits were skipped or not reached for {_tallied(incomplete, 'design')}. "
            "Those rows have no rates and are left out of rankings."
        )
    if shards := unfinished_shards(results):
        yield shards
    if linear := list(dict.fromkeys(cell.screener.label for cell in results.all_cells if cell.as_linear)):
        yield (
            f"Classes or counts were screened as linear by {listing(linear, 20)}: taken as plain numbers. "
            "Test figures are then those of the selection's refit in the design's own family."
        )
    needed = replications_to_separate(len(results.ranked), len(results.focus))
    if few := [design.name for design in results.manifest.designs if results.manifest.replications_of(design) < needed]:
        where = "a design" if len(few) == len(results.cells) else listing(few)
        yield (
            f"Within {where}, no test can separate so many screeners with fewer than {needed} replications, "
            f"so none is marked{' there' * (len(few) < len(results.cells))}."
        )
    if results.was_busy:
        yield (
            f"The machine was busy: fits waited for a core for {results.spent.queued / results.spent.seconds:.0%} of "
            "their time. The times leave that wait out, but other work also slows memory, so rerun with --fresh on a "
            "quiet machine to publish them."
        )
    if capped:
        yield (
            f"The chosen model was the last that max_size allowed for {_tallied(capped, 'fit')}, "
            "so the cap and not the criterion may have decided it."
        )
    if large:
        yield f"Coverage is bought with a model at least twice the true size by {_tallied(large, 'design')}."


def remarks(results: Analysis, cells: Sequence[Cell], metrics: Collection[str], mark: str = "") -> Iterator[str]:
    """In sentences, for a table or a figure of these cells that will be read apart from the report."""

    def tally(amount: Callable[[Cell], int]) -> Counter[str]:
        found: Counter[str] = Counter()
        for cell in cells:
            found[cell.screener.label] += amount(cell)
        return +found

    if failed := tally(lambda cell: cell.failed):
        yield f"{mark} Fits failed for {_tallied(failed, 'fit')}. {_FAILURE_RULE}".strip()
    often_capped = {cell.screener.label for cell in cells if cell.at_cap.mean() >= _OFTEN}
    if capped := tally(lambda cell: int(cell.at_cap.sum()) * (cell.screener.label in often_capped)):
        yield f"The limit on the model's size was reached by {_tallied(capped, 'fit')}."
    if linear := tally(lambda cell: cell.as_linear):
        yield f"Classes or counts were taken as plain numbers by {listing(list(linear))}."
    if references := tally(lambda cell: cell.screener.reference):
        yield f"The reference, {listing(list(references))}, is the refit on the true variables, and is not tested."
    if "seconds" in metrics and results.was_busy:
        yield "The times were measured on a busy machine."


def unfinished_shards(results: Analysis) -> str:
    if (among := results.manifest.shards) == 1:
        return ""
    dealt, numbers = owners(results.manifest, among), set[int]()
    for cell in results.all_cells:
        numbers.update(dealt[cell.design.key][np.flatnonzero(cell.status == NOT_RUN)].tolist())
    listed = listing([f"{number}/{among}" for number in sorted(numbers)], 30)
    return f"Shards that are missing or unfinished: {listed}. Run those again, and merge again." if numbers else ""


def _tallied(tally: dict[str, int], noun: str, most: int = 4) -> str:
    worst_first = sorted(tally, key=lambda label: -tally[label])
    return listing([f"{label} ({count(tally[label], noun)})" for label in worst_first], most)
