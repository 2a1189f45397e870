"""The commands `run`, `merge`, `report` and `replay`."""

import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from screenbench._base.folder import DATA_LIST, STUDY, locked
from screenbench.cli.progress import progress_display, say

if TYPE_CHECKING:
    from screenbench.api.results import Results
    from screenbench.runner.execute import Progress

RunFolder = Annotated[Path, Argument(metavar="DIR", help="The output folder of a run.")]


def run(
    scenario: Annotated[
        str, Argument(help="A YAML file, a bundled scenario such as paper, or an earlier run's folder.")
    ],
    out: Annotated[Path | None, Option(metavar="DIR", help="The output folder.  [default: reports/NAME]")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Worker processes.  [default: as cores and memory allow]")] = None,
    replications: Annotated[int | None, Option(min=1, help="Replaces the scenario's.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Replaces the scenario's.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Discard this scenario's stored fits first.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be done, and write nothing.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    add: Annotated[
        list[str] | None,
        Option(metavar="SCREENER", help="Yours, to set against the rest: a name, a mapping, or a Python or R file."),
    ] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Make only this share of the fits, from 1/N.")] = None,
    copy_data: Annotated[bool, Option("--copy-data", help="Copy data files too, beside the scenario's copy.")] = False,
) -> None:
    """Run a scenario and write its reports. Running it again resumes."""
    from screenbench.api import run as study
    from screenbench.runner.plan import make_plan
    from screenbench.runner.shards import Shard

    share = None if shard is None else Shard.parse(shard)
    loaded, folder = study.locate(scenario, out, share, add=add or [], replications=replications, seed=seed)
    if dry_run:
        print(study.preview(make_plan(loaded, folder, fresh=fresh, shard=share), jobs))
        return
    said: set[str] = set()

    def say_once(message: str) -> None:
        if message not in said:
            said.add(message)
            say(message)

    with progress_display() as show:

        def watch(progress: Progress) -> None:
            say_once(f"{progress.total:,} fits to run, {progress.reused:,} already stored.")
            if progress.compiling:
                say_once(
                    "Compiling kernels. That takes up to two minutes, once for each kind of screener and response."
                )
            show(
                f"Fits ({progress.failed:,} failed)" if progress.failed else "Fits",
                progress.done,
                progress.total,
            )

        try:
            with locked(folder):
                plan = make_plan(loaded, folder, fresh=fresh, shard=share)
                progress = study.fit_all(plan, jobs, scheduler, watch, copy_data=copy_data)
                results = None if share else study.write_out(folder, force=False)
        except KeyboardInterrupt:
            say(
                f"Interrupted. The finished fits are stored: run the same command{' without --fresh' * fresh} to go on."
            )
            raise typer.Exit(130) from None
    if results is None:
        print(f"Shard {shard} is in {folder}; {progress.failed:,} fits failed. `screenbench merge` writes the reports.")
        raise typer.Exit(1 if progress.failed else 0)
    _conclude(results)


def merge(
    shards: Annotated[list[Path], Argument(metavar="DIR...", help="The shards' output folders.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the whole run.")],
) -> None:
    """Gather the shards of a run, which are not changed, and write its reports. Merging again adds what is new."""
    from screenbench.api.merge import merge
    from screenbench.store.sqlite import FILE_NAME

    for folder in (folder for folder in shards if not (folder / FILE_NAME).is_file()):
        say(f"Skipping {folder}, which has no {FILE_NAME}.")
    _conclude(merge(shards, out))


def report(
    folder: RunFolder,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Follow this file's `report` block, and not the stored one.")
    ] = None,
) -> None:
    """Rebuild a run's reports from its store alone."""
    from screenbench.api.run import rebuild_reports

    _conclude(rebuild_reports(folder, scenario))


def _conclude(results: Results) -> None:
    from screenbench.report.brief import failure_examples
    from screenbench.report.text import to_text

    print(repr(results))
    for block in failure_examples(results):
        print(f"\n{to_text(block)}")
    if (listed := results.folder / STUDY / DATA_LIST).exists():
        say(f"\nThe copy of the study lacks its data files, which --copy-data adds: see {listed}")
    print(f"\nReports are in {results.folder}: open {results.folder / 'report.html'}")
    raise typer.Exit(1 if results.unfinished else 0)


def replay(
    folder: RunFolder,
    design: Annotated[str, Option(metavar="NAME")],
    screener: Annotated[str, Option(metavar="LABEL")],
    replication: Annotated[int, Option(metavar="K", help="From 0.")],
    save: Annotated[Path | None, Option(metavar="FILE.npz", help="Save X, y and beta here before fitting.")] = None,
) -> None:
    """Redo one fit in the foreground, with its output and traceback, and no time-out."""
    import faulthandler

    import numpy as np

    from screenbench.runner.replay import prepare_replay

    faulthandler.enable()
    prepared = prepare_replay(folder, design, screener, replication)
    if not prepared.same_data:
        say("These data differ from the run's: a generator, its file or NumPy has changed since.")
    drawn = prepared.trial.drawn
    if save is not None:
        with save.open("xb") as file:
            np.savez(file, X=drawn.sample.X, y=drawn.y, beta=drawn.beta)
        say(f"Saved X, y and beta to {save}")
    try:
        fit = prepared.fit()
    except Exception, SystemExit, KeyboardInterrupt:
        traceback.print_exc()
        raise typer.Exit(1) from None
    print("selected:", *fit.support.tolist())
    print("true:    ", *prepared.trial.truth.support.tolist())
