"""The scenarios that come with screenbench."""

import pathlib

import screenbench_scenarios

FOLDER = pathlib.Path(screenbench_scenarios.__file__).parent


def bundled_scenarios() -> dict[str, pathlib.Path]:
    return {file.stem: file for file in sorted(FOLDER.glob("*.yaml"))}
