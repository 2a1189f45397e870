"""The command `screen`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from screenbench.cli.plugins import PluginFiles
from screenbench.cli.progress import progress_display, say
from screenbench.families.names import FAMILIES, FamilyName, Ties
from screenbench.tables.options import Decimal, Missing, Options, Outcome

Columns = list[str] | None


def screen(
    data: Annotated[
        Path,
        Argument(help="CSV, TSV, Excel, Parquet, .npy, GCT, GEO, PLINK, VCF, a 10x folder, .h5ad, .rds or .RData."),
    ],
    response: Annotated[
        str, Option(metavar="COLUMN", help="The column, or sample metadata, to explain; for survival, the time.")
    ],
    family: Annotated[
        FamilyName | None,
        Option(metavar="NAME", help=f"{', '.join(FAMILIES)}.  [default: as the response shows]"),
    ] = None,
    event: Annotated[
        str | None, Option(metavar="COLUMN", help="For survival: 1 for an event and 0 if censored, or COLUMN=VALUE.")
    ] = None,
    ties: Annotated[Ties | None, Option(help="For tied survival times.  [default: efron]")] = None,
    response_file: Annotated[
        Path | None, Option(metavar="FILE", help="A table with the response, joined by sample ID.")
    ] = None,
    groups: Annotated[
        str | None, Option(metavar="COLUMN", help="The subject, cage or the like, where samples are not independent.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="New samples to predict, with or without their response.")
    ] = None,
    test_sheet: Annotated[str | None, Option(metavar="NAME", help="[default: as --sheet]")] = None,
    test_response: Annotated[str | None, Option(metavar="COLUMN", help="[default: as --response]")] = None,
    method: Annotated[
        Columns, Option(metavar="NAME", help="A screener, or '{method: sis, then: scad}'. Repeatable.")
    ] = None,
    keep: Annotated[Columns, Option(metavar="COLUMN", help="A covariate to have in every model. Repeatable.")] = None,
    keep_levels: Annotated[
        Columns, Option(metavar="COLUMN", help="The same, for labels that look like numbers.")
    ] = None,
    drop: Annotated[Columns, Option(metavar="COLUMN", help="A column to leave out. Repeatable.")] = None,
    top: Annotated[int | None, Option(min=1, help="Select this many features with each method.")] = None,
    missing: Annotated[
        Missing, Option(help="Stop at a missing value, drop its sample or column, or impute.")
    ] = "error",
    transpose: Annotated[bool, Option("--transpose", help="Features are in rows.")] = False,
    header: Annotated[
        int | None, Option(min=0, metavar="LINE", help="The line of the column names; 0 for none.")
    ] = None,
    id_column: Annotated[str | None, Option("--id", metavar="COLUMN", help="The column that names the rows.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The worksheet, R object or AnnData layer.")] = None,
    decimal: Annotated[Decimal | None, Option(help="The decimal mark, where the file leaves it open.")] = None,
    folds: Annotated[int, Option(min=0, help="For the prediction error; 0 skips it.")] = 10,
    subsamples: Annotated[int, Option(min=0, help="For the selection frequencies; 0 skips them.")] = 50,
    permutations: Annotated[int, Option(min=0, help="For what noise reaches in those; 0 skips it.")] = 5,
    splits: Annotated[int, Option(min=0, help="For the p-values; 0 skips them.")] = 100,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: reports/screen-DATA-RESPONSE]")] = None,
    plugins: PluginFiles = None,
) -> None:
    """Find whether anything in your own table predicts, which features are significant, and what new samples get."""
    from screenbench._base.folder import Ledger, default_folder, locked
    from screenbench.exploration.api import FILES, Exploration
    from screenbench.exploration.explore import Settings, investigate
    from screenbench.exploration.methods import methods_for, resolve_methods
    from screenbench.plugins.registry import installed_registry
    from screenbench.scenario.document import inline_spec
    from screenbench.tables.dataset import read_dataset
    from screenbench.tables.new_samples import read_new_samples

    if event and family not in (None, "cox"):
        raise typer.BadParameter(f"an event belongs to the family cox, not {family}", param_hint="--event")
    settings = Settings(top, folds, subsamples, permutations, splits, seed)
    registry = installed_registry().with_plugin_files(plugins or [])
    methods = resolve_methods([*map(inline_spec, method or [])], registry, with_keep=bool(keep or keep_levels))
    options = Options(transpose, header, sheet, decimal, id_column, tuple(drop or ()), missing)
    outcome = Outcome(response, event, family, ties, groups)
    dataset = read_dataset(
        data, outcome, options, response_file=response_file, keep=keep or [], keep_levels=keep_levels or []
    )
    for_test = replace(outcome, response=test_response or response), replace(options, sheet=test_sheet or sheet)
    new = None if test is None else read_new_samples(test, dataset, *for_test, response_file)
    methods = methods_for(dataset.response, methods, registry, top)
    folder = out or default_folder(f"screen-{data.name.partition('.')[0]}-{dataset.response_name}")
    with locked(folder):
        ledger = Ledger(folder, "screen")
        ledger.check(FILES)
        with progress_display() as progress:
            found = investigate(dataset, methods, registry, settings, progress, new)
        exploration = Exploration(found, f"{data.name}: what explains {dataset.response_name}")
        ledger.replace(exploration.files())
    print(exploration)
    say(f"\nWrote {', '.join(FILES[:-1])} and {folder / FILES[-1]}")
    raise typer.Exit(1 if found.failures else 0)
