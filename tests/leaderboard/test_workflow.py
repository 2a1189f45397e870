"""The workflow's own shell steps, and the board under git, in repositories made here."""

import os
import platform
import subprocess
from datetime import timedelta

import pytest
import yaml

from helpers import ROOT, write
from screenbench._base import machine
from screenbench.leaderboard.board import baselines, read_board

JOBS = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("merging", [["--no-ff"], ["--squash"]])
def test_a_branchs_accepting_entry_outlasts_those_that_main_recorded_meanwhile(tmp_path, merging):
    first, board = read_board(ROOT / "reports/leaderboard")[0], tmp_path / "reports/leaderboard"

    def record(name, days, *, commit=True):
        entry = first.model_copy(update={"commit": name, "date": first.date + timedelta(days)})
        write(board / f"{name}.json", entry.model_dump_json())
        if commit:
            git(tmp_path, "add", ".")
            git(tmp_path, "commit", "-m", name)

    def baseline():
        return baselines(first, read_board(board))[0][0].commit

    git(tmp_path, "init", "-b", "main")
    record("start", 0)
    git(tmp_path, "switch", "-c", "change")
    record("accepting", 1)
    git(tmp_path, "switch", "main")
    record("meanwhile", 2)
    assert baseline() == "meanwhile"
    git(tmp_path, "merge", *merging, "--no-commit", "change")
    git(tmp_path, "commit", "-m", "merge")
    assert baseline() == "accepting"
    record("after", 3, commit=False)
    assert baseline() == "after"


def run_step(name, folder, screenbench):
    """A step of the publish job, with this shell script in the place of the command."""
    write(folder.parent / "bin/screenbench", f"#!/bin/sh\n{screenbench}").chmod(0o755)
    [script] = [step["run"] for step in JOBS["publish"]["steps"] if step.get("name", "").startswith(name)]
    variables = {"PATH": f"{folder.parent}/bin:{os.environ['PATH']}", "RUNNER_TEMP": folder.parent, "GITHUB_SHA": "0"}
    folder.mkdir(exist_ok=True)
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=variables, capture_output=True).returncode


def test_two_records_at_once_both_land(tmp_path):
    assert "concurrency" not in JOBS["publish"]
    git(tmp_path, "init", "--bare", "-b", "main", "origin")
    git(tmp_path, "clone", "origin", "other")
    for name in ("start", "theirs"):
        write(tmp_path / f"other/reports/leaderboard/{name}.json", "{}")
        git(tmp_path / "other", "add", ".")
        git(tmp_path / "other", "commit", "-m", name)
    git(tmp_path / "other", "push", "origin", "HEAD~:refs/heads/main")
    git(tmp_path, "clone", "origin", "job")
    write(tmp_path / "new/ours.json", "{}")
    assert run_step("Build", tmp_path / "job", "git -C ../other push origin HEAD:main") == 0
    git(tmp_path, "clone", "origin", "after")
    assert {file.stem for file in (tmp_path / "after").rglob("*.json")} == {"start", "theirs", "ours"}


@pytest.mark.parametrize(("status", "recorded"), [(0, True), (1, True), (2, False)])
def test_a_run_with_failed_fits_is_still_recorded(tmp_path, status, recorded):
    run_step("Run", tmp_path / "job", f'[ "$1" = run ] && exit {status}\ntouch recorded')
    assert (tmp_path / "job/recorded").exists() == recorded


def test_apple_chips_are_told_apart(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "processor", lambda: "arm")
    monkeypatch.setattr(subprocess, "run", lambda *a, **_: subprocess.CompletedProcess(a, 0, "Apple M3 Pro\n"))
    assert machine.hardware.__wrapped__().startswith("Apple M3 Pro, ")
