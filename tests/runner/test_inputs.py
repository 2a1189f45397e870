"""No fit is stored under content that it did not use, and none is reused once that content changes."""

import os

import pytest

import screenbench
from helpers import small_scenario, write


class Study:
    """Runs scenarios in one folder, without the reports, which take longer than these fits."""

    def __init__(self, folder):
        self.folder = folder

    def plugin(self, body, top="", name="mine"):
        code = f"""
            import os, pathlib, subprocess, sys
            from screenbench import Screener, hookimpl
            HERE = pathlib.Path(__file__).parent
            {top}
            def screener(data, *, first: int = 0, file: pathlib.Path | None = None, text: str = ""):
                {body}
            @hookimpl
            def screenbench_screeners():
                return [Screener("{name}", screener)]
        """
        return write(self.folder / f"{name}.py", code)

    def run(self, screeners, **more):
        """How many fits were made, and each screener's answers."""
        totals, plugins = [], sorted(self.folder.glob("mine*.py"))
        spec = small_scenario(screeners, plugins=plugins, **{"replications": 3, **more})
        fits = screenbench.run(spec, self.folder / "out", jobs=1, watch=lambda now: totals.append(now.total)).fits
        assert set(fits["message"]) == {""}
        return totals[0], *(" or ".join(sorted(set(own))) for _, own in fits.groupby("screener", sort=False)["support"])


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr("screenbench.report.write.write_reports", lambda *_, **__: None)
    monkeypatch.chdir(tmp_path)
    return Study(tmp_path)


def install(site, name, code, version="1.0"):
    write(site / name / "__init__.py", code)
    write(site / f"{name}-0.dist-info/METADATA", f"Name: {name}\nVersion: {version}")


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "env/site-packages"
    folder.mkdir(parents=True)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return folder


def test_a_new_version_or_build_of_a_package_refits_the_screeners_that_import_it(study, site):
    study.plugin("import library; return [library.K]")
    install(site, "library", "K = 1")
    assert study.run(["mine", "omp"]) == (6, "1", "0 1")
    install(site, "library", "K = 2")
    assert study.run(["mine", "omp"]) == (3, "2", "0 1")
    install(site, "library", "K = 2", version="1.1")
    assert study.run(["mine", "omp"]) == (3, "2", "0 1")
