"""The command line: parse, call the library, print. Each command imports what it needs when it runs."""

import signal
import sys
from typing import Annotated

import typer

from screenbench._base.about import VERSION
from screenbench._base.errors import InputError
from screenbench.cli import leaderboard, plugins, runs, screen

app = typer.Typer(
    help="Compare variable screeners. Exit status: 0 done; 1 done, but a fit or a check failed; 2 bad input.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(runs.run)
app.command()(runs.merge)
app.command()(runs.report)
app.command()(runs.replay)
app.command("list")(plugins.list_plugins)
app.command()(plugins.new)
app.command()(plugins.check)
app.command()(screen.screen)
app.add_typer(leaderboard.app, name="leaderboard")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"screenbench {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show it, and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # A batch system's SIGTERM should keep the finished fits, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="screenbench")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _refuse(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
