"""What git knows of a folder. Outside a repository, or without git, it knows nothing."""

import pathlib
import subprocess


def current_commit() -> str:
    """The current folder's, with + if tracked files have changed."""
    return _git("describe", "--always", "--abbrev=40", "--dirty=+", "--exclude=*").strip()


def commits_since_added(folder: pathlib.Path) -> dict[str, int]:
    """By file name, how many later commits of this branch added others. A merge adds all that it brings."""
    history = ("log", "--first-parent", "-m", "--no-renames", "--diff-filter=A", "--name-only", "--relative")
    commits = _git("-C", str(folder), *history, "--format=%x00", "--", ".").split("\0")[1:]
    return {name: age for age, names in reversed(list(enumerate(commits))) for name in names.splitlines()}


def _git(*arguments: str) -> str:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=False).stdout
    except FileNotFoundError:
        return ""
