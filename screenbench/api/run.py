"""`screenbench.run`: from a scenario to stored fits and reports."""

import os
import pathlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from screenbench._base.errors import InputError, RunError
from screenbench._base.folder import STUDY, Ledger, default_folder, locked
from screenbench._base.machine import available_memory
from screenbench.analysis.cells import metric_entries
from screenbench.analysis.outcomes import store_plugin_metrics
from screenbench.report import REPORT_FILES
from screenbench.report.wording import replications_text
from screenbench.runner.execute import Backend, Execution, LocalBackend, Progress
from screenbench.runner.plan import Plan, make_plan
from screenbench.runner.shards import Shard
from screenbench.scenario.load import ScenarioSource, load_scenario
from screenbench.scenario.model import Scenario
from screenbench.scenario.report import report_options_in
from screenbench.store.options import ReportOptions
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
    add: Any = (),
    copy_data: bool = False,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Results:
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
    add : further screeners, to set against the scenario's: names, mappings, functions, or Python or R files.
    copy_data : keep a copy of the data files in the folder, beside the scenario and its code.
    watch : called with the progress a few times a second.
    """
    added = list(add) if isinstance(add, list | tuple) else [add]
    loaded, folder = locate(scenario, out, None, add=added, replications=replications, seed=seed)
    with locked(folder):
        fit_all(make_plan(loaded, folder, fresh=fresh), jobs, scheduler, watch, copy_data=copy_data)
        return write_out(folder, force=False)


def fit_all(
    plan: Plan, jobs: int | None, scheduler: Any, watch: Callable[[Progress], None], *, copy_data: bool
) -> Progress:
    """In a folder that is locked."""
    files = plan.identities.layout().contents(with_data=copy_data)
    if plan.manifest.shards == 1:
        plan.check_room_for_reports()
    claim(plan.folder, files)
    with _backend(plan, jobs, scheduler) as backend, open_store(plan.folder, create=True) as store:
        execution = Execution(plan, store, backend, watch)
        store.keep_study(files)
        progress = execution.run()
        store_plugin_metrics(store, plan.scenario.registry)
        inputs = (item for entry in plan.manifest.designs + plan.manifest.screeners for item in store.inputs(entry.key))
        if read := [pathlib.Path(item.name) for item in inputs if item.kind == "file" and not item.made]:
            layout = plan.identities.layout(read)
            store.set_manifest(plan.identities.placed(plan.manifest, layout, plan.folder))
            store.keep_study(layout.contents(with_data=copy_data))
    return progress


def claim(folder: pathlib.Path, study: Iterable[str]) -> None:
    _ledger(folder).claim([*REPORT_FILES, *(f"{STUDY}/{name}" for name in study)])


def preview(plan: Plan, jobs: int | None) -> str:
    """What `run` would do."""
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


def rebuild_reports(folder: pathlib.Path, scenario: pathlib.Path | None = None) -> Results:
    """Write the reports again from the store alone, as the `report` block of any other `scenario` file asks."""
    with open_store(folder) as store:  # before the lock, which would create a mistyped folder
        manifest = store.manifest()
    metrics = metric_entries(replace(manifest, report=ReportOptions()))
    report = None if scenario is None else report_options_in(scenario, manifest, metrics)
    with locked(folder):
        return write_out(folder, force=True, report=report)


def locate(
    scenario: ScenarioSource, out: Folder, shard: Shard | None, **overrides: Any
) -> tuple[Scenario, pathlib.Path]:
    """The scenario, and its output folder."""
    loaded = load_scenario(scenario, **overrides)
    usual = default_folder(loaded.name)
    usual = usual.with_name(f"{usual.name}-shards") / f"{shard.number}-of-{shard.among}" if shard else usual
    folder = usual if out is None else pathlib.Path(out)
    for file in (file for file in (loaded.file, *loaded.located.values()) if file):
        if file.is_relative_to(folder.resolve() / STUDY):
            raise InputError(f"{file.name} is {folder}'s own copy, which a run there would replace; give another --out")
    return loaded, folder


def _ledger(folder: pathlib.Path) -> Ledger:
    return Ledger(folder, "run", presumed=all((folder / name).exists() for name in (FILE_NAME, *REPORT_FILES)))


def _backend(plan: Plan, jobs: int | None, scheduler: Any) -> AbstractContextManager[Backend]:
    if scheduler is None:
        return nullcontext(LocalBackend(plan.jobs(jobs)))
    from screenbench.runner.cluster import dask_backend

    return dask_backend(scheduler, jobs)


def write_out(folder: pathlib.Path, *, force: bool, report: ReportOptions | None = None) -> Results:
    # Imported only now, so that the workers need not wait for pandas.
    from screenbench.api.results import Results
    from screenbench.report.write import write_reports

    try:
        results = Results.read(folder, report)
        write_reports(results, _ledger(folder), force=force)
    except MemoryError:
        raise RunError(
            f"memory ran out while the reports were written. The fits are stored: with more memory, "
            f"run `screenbench report {folder}`"
        ) from None
    return results
