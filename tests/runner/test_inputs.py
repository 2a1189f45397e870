"""No fit is stored under content that it did not use, and none is reused once that content changes."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import screenbench
from helpers import ROOT, install_r_package, needs_r, small_scenario, standard_problem, write

pytestmark = pytest.mark.slow

PAIR = {"method": "omp", "max_size": 2}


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

    def run(self, screeners, jobs=1, **more):
        """How many fits were made, and each screener's answers."""
        totals, plugins = [], sorted(self.folder.glob("mine*.py"))
        spec = small_scenario(screeners, plugins=plugins, **{"replications": 3, **more})
        fits = screenbench.run(spec, self.folder / "out", jobs=jobs, watch=lambda now: totals.append(now.total)).fits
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
    assert study.run(["mine", PAIR]) == (6, "1", "0 1")
    install(site, "library", "K = 2")
    assert study.run(["mine", PAIR]) == (3, "2", "0 1")
    install(site, "library", "K = 2", version="1.1")
    assert study.run(["mine", PAIR]) == (3, "2", "0 1")


def test_a_package_that_another_imports_counts_too(study, site):
    study.plugin("import library; return [library.K]")
    install(site, "library", "from beneath import K")
    for k in (1, 2):
        install(site, "beneath", f"K = {k}")
        assert study.run(["mine"]) == (3, str(k))


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", "return [int((HERE / 'k').read_text())]"),
        ("K = int(open(str(HERE) + '/k').read())", "return [K]"),
        ("import functools; read = functools.cache(lambda: int(open('k').read()))", "return [read()]"),
        ("", "return [int(subprocess.check_output(f'cat {text}', shell=True))]"),
    ],
    ids=["in the fit", "on loading", "once for both", "in a child process"],
)
def test_a_file_that_python_code_opens_by_itself_counts(study, top, body):
    study.plugin(body, top)
    screeners = [{"method": "mine", "text": "k", "first": k, "label": str(k)} for k in (1, 2)]
    for k, fitted in [("1", 6), ("2", 6), ("1", 0)]:
        write(study.folder / "k", k)
        assert study.run(screeners) == (fitted, k, k)


def test_a_file_that_a_generator_opens_by_itself_counts(study):
    code = """
        from screenbench import Coefficients, hookimpl
        @hookimpl
        def screenbench_generators():
            return [Coefficients("listed", lambda: [0] * int(open("k").read()) + [9])]
    """
    write(study.folder / "mine.py", code)
    for k in "12":
        write(study.folder / "k", k)
        designs = [{"n": 30, "d": 9, "coefficients": "listed"}]
        assert study.run([{"method": "sis", "size": 1}], designs=designs) == (3, k)


def test_a_screener_that_is_called_by_a_computed_name_counts(study):
    study.plugin("return data.run(text)")
    for k in "12":
        study.plugin(f"return [{k}]", name="mine_too")
        assert study.run([{"method": "mine", "text": "mine_too"}]) == (3, k)


def test_files_that_a_screener_writes_for_itself_are_no_inputs(study):
    body = "open('log', 'a').write('.'); os.system(f'echo {data.n} > scratch'); return [int(open('scratch').read())]"
    study.plugin(body)
    assert [study.run(["mine"]) for _ in range(2)] == [(3, "30"), (0, "30")]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", "data.y[0] > 0 and open('log', 'a').write('.'); open('log').read()"),
        (
            "import sqlite3",
            "sqlite3.connect('memo', timeout=60).executescript(f'CREATE TABLE t{os.urandom(9).hex()} (a)')",
        ),
        (
            "import tempfile; own = tempfile.NamedTemporaryFile('w', dir=HERE, suffix='.tmp', delete=False)",
            "subprocess.run(['cat', own.name], check=True)",
        ),
    ],
    ids=["written now and then", "a database", "a temporary file"],
)
def test_two_jobs_can_share_files_of_their_own(study, top, body):
    study.plugin(f"time.sleep(0.02); {body}; return [0]", f"import time; {top}")
    write(study.folder / "log", "")
    assert study.run(["mine"], replications=30, jobs=2) == (30, "0")
    for file in study.folder.glob("*.tmp"):
        file.unlink()
    assert study.run(["mine"], replications=30) == (0, "0")


def test_a_file_that_a_screener_makes_once_and_then_reads_counts(study):
    study.plugin("k = HERE / 'k'; k.exists() or k.write_text('3'); return [int(k.read_text())]")
    assert study.run(["mine"]) == (3, "3")
    write(study.folder / "k", "1")
    assert study.run(["mine"]) == (3, "1")


def test_an_edit_during_the_one_fit_that_reads_a_file_stops_the_run(study):
    edit = "subprocess.run([sys.executable, '-c', 'open(chr(107), chr(119)).write(str(1))'])"  # unseen, as a user's is
    study.plugin(
        "return [read()]", f"import functools; read = functools.cache(lambda: (int(open('k').read()), {edit})[0])"
    )
    write(study.folder / "k", "3")
    with pytest.raises(screenbench.InputError, match="changed during the run"):
        study.run(["mine"])


def test_an_edit_just_before_a_resumed_run_first_reads_a_file_is_not_taken_for_its_own_writing(study):
    edit = "subprocess.run([sys.executable, '-c', 'open(chr(107), chr(119)).write(str(1))'])"
    study.plugin(f"os.path.exists('now') and {edit}; return [int(open('k').read())]")
    write(study.folder / "k", "3")
    study.run(["mine"])
    write(study.folder / "now", "")
    with pytest.raises(screenbench.InputError, match="changed during the run"):
        study.run(["mine"], replications=6)


def test_a_copied_project_is_refitted_for_its_own_copy_of_a_file(study, tmp_path, monkeypatch):
    study.plugin("return [int((HERE / 'k').read_text())]")
    write(tmp_path / "k", "1")
    study.run(["mine"])
    copy = Study(shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-copy")))
    monkeypatch.chdir(copy.folder)
    assert copy.run(["mine"]) == (0, "1")
    write(copy.folder / "k", "2")
    assert copy.run(["mine"]) == (3, "2")


def edited_mid_run(study, screeners, file, edit):
    """The answers after a run during which the file was edited, and another with the file restored."""
    original = file.read_text()

    def watch(progress):
        if progress.done and file.read_text() == original:
            file.write_text(edit(original))

    spec = small_scenario(screeners, plugins=sorted(study.folder.glob("mine*.py")), replications=40)
    with pytest.raises(screenbench.InputError, match=f"{file.name} .*changed during the run"):
        screenbench.run(spec, study.folder / "out", jobs=1, watch=watch)
    file.write_text(original)
    fitted, answers = study.run(screeners, replications=40)
    assert 0 < fitted < 40
    return answers


@pytest.mark.parametrize("reading", ["file", "(HERE / 'k')"])
def test_no_fit_is_stored_from_a_file_that_was_edited_during_the_run(study, reading):
    study.plugin(f"time.sleep(0.03); return [int({reading}.read_text())]", "import time")
    file = write(study.folder / "k", "1")
    spec = {"method": "mine", "file": file if reading == "file" else None}
    assert edited_mid_run(study, [spec], file, lambda _: "2") == "1"


@needs_r
def test_no_fit_is_stored_from_an_r_script_that_was_edited_during_the_run(study):
    script = write(study.folder / "f.R", "screen <- function(X, y) { Sys.sleep(0.03); 2 }")
    assert (
        edited_mid_run(study, [{"method": "r", "script": script}], script, lambda text: text.replace("2", "7")) == "1"
    )


@needs_r
def test_whatever_an_r_script_really_reads_counts(study, monkeypatch):
    monkeypatch.setenv("HOME", str(study.folder / "home"))
    code = """
        source("~/from_home.R")
        setwd("deeper")
        source("after_setwd.R")
        setwd("..")
        screen <- function(X, y, file, log) {
          if (y[1] > 0) cat(".", file = log, append = TRUE)
          1 + a + b + scan(file, quiet = TRUE)
        }
    """
    spec = {"method": "r", "script": write(study.folder / "f.R", code), "args": {"file": "c.txt", "log": "log"}}
    write(study.folder / "log", "")
    files = {"home/from_home.R": "a <- 0\n", "deeper/after_setwd.R": "b <- 0\n", "c.txt": "0\n"}
    for name, text in files.items():
        write(study.folder / name, text)
    assert [study.run([spec]) for _ in range(2)] == [(3, "0"), (0, "0")]
    for total, (name, text) in enumerate(files.items(), start=1):
        write(study.folder / name, text.replace("0", "1"))
        assert study.run([spec]) == (3, str(total))


@needs_r
@pytest.mark.parametrize("library", ["", ", lib.loc = 'own'"], ids=["usual library", "its own"])
def test_an_r_package_with_new_code_at_the_same_version_counts(study, monkeypatch, library):
    monkeypatch.setenv("R_LIBS", str(study.folder / "usual"))
    code = f"screen <- function(X, y, name) loadNamespace(name{library})$k"
    spec = {"method": "r", "script": write(study.folder / "f.R", code), "args": {"name": "tiny"}}
    for k in (1, 2):
        install_r_package(study.folder / ("own" if library else "usual"), k + 1)
        assert study.run([spec]) == (3, str(k))
    assert study.run([spec]) == (0, "2")


@needs_r
def test_screen_notices_an_edit_to_a_script_that_r_has_sourced(tmp_path):
    script = write(tmp_path / "f.R", 'source("k.R")\nscreen <- function(X, y) k')
    for k in (1, 20):
        write(tmp_path / "k.R", f"k <- {k + 1}")
        assert screenbench.screen(*standard_problem(), "r", script=script).support.tolist() == [k]


def test_a_format_1_store_is_brought_up_to_date_and_keeps_its_fits(study):
    def content():
        with closing(sqlite3.connect(study.folder / "out/results.sqlite")) as store:
            return store.execute("PRAGMA user_version").fetchone()[0], {
                row[:21] for row in store.execute("SELECT * FROM fits")
            }

    shutil.copytree(ROOT / "tests/fixtures/store-format-1", study.folder / "out")
    screenbench.load(study.folder / "out")
    version, fits = content()
    assert (version, study.run([PAIR]), content()[0]) == (1, (3, "0 1"), 4)
    assert fits < content()[1]


KILLED_MIGRATION = """
import os, pathlib, sqlite3, sys
from screenbench.store.migrations import opened_format
connection, statements = sqlite3.connect(sys.argv[1]), iter(range(int(sys.argv[2])))
connection.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file early
connection.set_trace_callback(lambda text: text.startswith("--") or next(statements, None) is not None or os._exit(9))
opened_format(connection, pathlib.Path(sys.argv[1]), writing=True)
"""


def test_a_migration_killed_at_any_statement_loses_nothing(tmp_path):
    def content(path):
        with closing(sqlite3.connect(path)) as store:
            return store.execute("PRAGMA user_version").fetchone()[0], store.execute("SELECT * FROM fits").fetchall()

    path = shutil.copy(ROOT / "tests/fixtures/store-format-1/results.sqlite", tmp_path)
    before, statements = content(path), 0
    while status := subprocess.run([sys.executable, "-c", KILLED_MIGRATION, path, str(statements)]).returncode:
        assert (status, content(path)) == (9, before)
        statements += 1
    assert statements > 5
    assert content(path) == (4, [(*row, *[None] * 6) for row in before[1]])
