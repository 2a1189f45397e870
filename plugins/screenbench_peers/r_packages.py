"""Which builds of R's packages are installed, and which a script names."""

import pathlib
import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache

from screenbench.plugins import is_recording, note_file, note_software, trace

_LOOK_UP = pathlib.Path(__file__).with_name("packages.R")
_PACKAGE = re.compile(r"""(?:library|require|requireNamespace)\(\s*["']?([\w.]+)|([\w.]+)::""")
_NO_PROJECT = pathlib.Path("/")  # where no project's .Rprofile changes the libraries


def script_builds(script: pathlib.Path) -> dict[str, str]:
    """Of R and of the packages that a script, and those it sources, name."""
    text = "\n".join(file.read_text(errors="replace") for file in trace([script]).files)
    names = sorted({"base", *(first or second for first, second in _PACKAGE.findall(text))})
    return {f"R {name}": build for name, (_, build) in _installed(names, script.parent).items()}


def builds(names: list[str]) -> dict[str, str]:
    """Of packages that fits have noted."""
    found = _installed([name.removeprefix("R ") for name in names], _NO_PROJECT)
    return {f"R {name}": build for name, (_, build) in found.items()}


def note_loaded(folders: Mapping[str, str]) -> None:
    """Note packages by name or, if they came from a library of the script's own choosing, by their files."""
    if not (folders and is_recording()):
        return
    for name, (usual, build) in _installed_at_first(tuple(folders)).items():
        if folders[name] == usual:
            note_software("r", {f"R {name}": build})
        else:
            for file in (*pathlib.Path(folders[name]).glob("R/*"), *pathlib.Path(folders[name]).glob("libs/*")):
                note_file(file)


@cache
def _installed_at_first(names: tuple[str, ...]) -> dict[str, list[str]]:
    return _installed(names, _NO_PROJECT)


def _installed(names: Sequence[str], working_folder: pathlib.Path) -> dict[str, list[str]]:
    """Each package's folder and build."""
    command = ["Rscript", str(_LOOK_UP), *names]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=working_folder, check=True)
    return {name: line.split("\t") for name, line in zip(names, done.stdout.splitlines()[-len(names) :], strict=True)}
