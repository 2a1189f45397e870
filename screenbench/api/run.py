"""`screenbench.run`: from a scenario to stored fits and reports."""

import os
import pathlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from screenbench._base.errors import RunError
from screenbench._base.folder import Ledger, default_folder, locked
from screenbench._base.machine import available_memory
from screenbench.analysis.outcomes import store_plugin_metrics
from screenbench.report import REPORT_FILES
from screenbench.report.wording import replications_text
from screenbench.runner.execute import Backend, Execution, LocalBackend, Progress
from screenbench.runner.plan import Plan, make_plan
from screenbench.scenario.load import ScenarioSource, load_scenario
from screenbench.scenario.model import Scenario
from screenbench.store.sqlite import FILE_NAME, open_store

if TYPE_CHECKING:
    from screenbench.api.results import Results

Folder = str | os.PathLike[str] | None


def run(
    scenario: ScenarioSource,
    out: Folder = None,
    *,
    jobs: int | None = None,
    replications: int | None = None,
    seed: int | None = None,
    fresh: bool = False,
    scheduler: Any = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> "Results":
    """Run a scenario, reusing the fits already stored in `out`, and write its reports there.

    Parameters
    ----------
    scenario : a YAML file, the name of a bundled one, or a dict. In a dict, a screener may also be a
        function, or a scikit-learn selector or sparse estimator.
    out : the output folder; by default reports/NAME.
    jobs : worker processes; by default as many as the cores and the memory allow.
    replications, seed : replace the scenario's.
    fresh : discard this scenario's stored fits first.
    scheduler : a Dask scheduler's address, or a `distributed.Client`, to run on.
    watch : called with the progress a few times a second.
    """
    loaded, folder = _locate(scenario, out, replications=replications, seed=seed)
    with locked(folder):
        plan = make_plan(loaded, folder, fresh=fresh)
        plan.check_room_for_reports()
        _ledger(folder).claim(REPORT_FILES)
        with _backend(plan, jobs, scheduler) as backend, open_store(folder, create=True) as store:
            Execution(plan, store, backend, watch).run()
            store_plugin_metrics(store, loaded.registry)
        return _report(folder, force=False)


def preview(scenario: ScenarioSource, out: Folder, *, jobs: int | None, fresh: bool, **overrides: int | None) -> str:
    """What `run` would do."""
    plan = make_plan(*_locate(scenario, out, **overrides), fresh=fresh)
    designs, screeners = len(plan.manifest.designs), len(plan.manifest.screeners)
    job_count, (memory, disk) = plan.jobs(jobs), plan.report_needs
    return (
        f"{plan.scenario.name}, into {plan.folder}\n"
        f"cells:   {designs * screeners:,} ({designs:,} designs × {screeners:,} screeners)\n"
        f"fits:    {plan.distinct_fits:,} ({replications_text(plan.manifest)})\n"
        f"stored:  {plan.distinct_fits - plan.to_fit:,}\n"
        f"to run:  {plan.to_fit:,}\n"
        f"jobs:    {job_count}\n"
        f"memory:  about {plan.job_memory / 1e9:.2f} GB for each job, of {available_memory() / 1e9:.1f} GB available\n"
        f"reports: about {memory / 1e9:.2f} GB of memory, after the jobs have ended, and {disk / 1e9:.2f} GB of disk"
    )


def rebuild_reports(folder: pathlib.Path) -> "Results":
    """Write the reports again, from the store alone."""
    with open_store(folder):  # before the lock, which would create a mistyped folder
        pass
    with locked(folder):
        return _report(folder, force=True)


def _locate(scenario: ScenarioSource, out: Folder, **overrides: Any) -> tuple[Scenario, pathlib.Path]:
    loaded = load_scenario(scenario, **overrides)
    return loaded, default_folder(loaded.name) if out is None else pathlib.Path(out)


def _ledger(folder: pathlib.Path) -> Ledger:
    return Ledger(folder, "run", presumed=all((folder / name).exists() for name in (FILE_NAME, *REPORT_FILES)))


def _backend(plan: Plan, jobs: int | None, scheduler: Any) -> AbstractContextManager[Backend]:
    if scheduler is None:
        return nullcontext(LocalBackend(plan.jobs(jobs)))
    from screenbench.runner.cluster import dask_backend

    return dask_backend(scheduler, jobs)


def _report(folder: pathlib.Path, *, force: bool) -> "Results":
    # Imported only now, so that the workers need not wait for pandas.
    from screenbench.api.results import load
    from screenbench.report.write import write_reports

    try:
        results = load(folder)
        write_reports(results, _ledger(folder), force=force)
    except MemoryError:
        raise RunError(
            f"memory ran out while the reports were written. The fits are stored: with more memory, "
            f"run `screenbench report {folder}`"
        ) from None
    return results
