"""The commands `list`, `new` and `check`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from screenbench._base.errors import InputError
from screenbench.families.names import FAMILIES

PluginFiles = Annotated[list[Path] | None, Option("--plugin", metavar="FILE", help="Also load this file. Repeatable.")]


def list_plugins(plugins: PluginFiles = None) -> None:
    """Show the screeners, generators, metrics and bundled scenarios."""
    from screenbench.authoring.listing import listing, problems
    from screenbench.plugins.loading import file_plugin
    from screenbench.plugins.registry import Registry, installed_registry
    from screenbench.scenario.bundled import FOLDER, bundled_scenarios

    registry = Registry([*installed_registry().plugins, *(file_plugin(file.resolve()) for file in plugins or [])])
    print(*listing(registry), sep="\n")
    print(f"Bundled scenarios, with their example data in {FOLDER}\n ", ", ".join(bundled_scenarios()))
    if found := problems(registry):
        print("\nProblems", *found, sep="\n  ")


def new(
    name: Annotated[str, Argument(help="The screener's name, such as my_method.")],
    package: Annotated[bool, Option("--package", help="Write an installable package with tests.")] = False,
    family: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"A family that it models: {', '.join(FAMILIES)}. Repeatable.")
    ] = None,
) -> None:
    """Write a working plugin, and a scenario that compares it with the built-ins."""
    from screenbench.authoring.scaffold import scaffold

    print("Wrote", ", ".join(map(str, scaffold(name, Path(), package=package, families=family or []))))
    steps = [f"cd {name}", 'pip install -e ".[test]"', "pytest"] if package else [f"screenbench check {name}.py"]
    print("Next:", *steps, f"screenbench run {name}.yaml", sep="\n  ")


def check(
    target: Annotated[
        str,
        Argument(metavar="NAME_OR_FILE", help="A screener, a plugin file, an R script, or '{method: NAME, ...}'."),
    ],
    plugins: PluginFiles = None,
) -> None:
    """Test a screener for the faults that make a comparison wrong."""
    from screenbench.authoring.conformance import check_method
    from screenbench.plugins.registry import installed_registry
    from screenbench.scenario.document import inline_spec
    from screenbench.screening.method import Screener
    from screenbench.screening.resolve import resolve_method

    file = Path(target)
    registry = installed_registry().with_plugin_files([*(plugins or []), *[file] * (file.suffix == ".py")])
    specs: dict[str, Any]
    if file.suffix == ".py":
        specs = {c.name: c.name for c in registry.plugins[-1].components if isinstance(c, Screener)}
        if not specs:
            raise InputError(f"{target} registers no screener")
    else:
        specs = {target: {"method": "r", "script": file} if file.suffix.upper() == ".R" else inline_spec(target)}
    failures = 0
    for name, spec in specs.items():
        method = resolve_method(spec, registry)
        print(name)
        for finding in check_method(method, registry):
            print(
                f"  {finding.verdict:8}{finding.check}{': ' if finding.reason else ''}{finding.reason}",
                flush=True,
            )
            failures += finding.verdict == "FAILED"
    print(f"{failures} failed." if failures else "All checks passed.")
    raise typer.Exit(1 if failures else 0)
