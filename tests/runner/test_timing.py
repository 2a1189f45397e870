"""Each screener here works for a set amount of processor time, which no other load on the machine changes."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from helpers import cli, small_scenario, write

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/schedstat"), reason="the system does not report waits")

PLUGIN = """
    import os, time
    from screenbench import Screener, hookimpl

    def work(seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            pass

    def in_python(data):
        with data.untimed():
            os.sched_setaffinity(0, CORE)  # only now, so that the start-up is not slowed; R inherits it
            work(0.02)
        work(0.02)
        return [0]

    @hookimpl
    def screenbench_screeners():
        return [Screener("in_python", in_python)]
"""
SCRIPT = """
    used <- function() sum(proc.time()[1:2])
    screen <- function(X, y) {
      end <- used() + 0.02
      while (used() < end) NULL
      1
    }
"""


def test_waiting_for_a_core_is_left_out_and_the_report_says_so(tmp_path):
    in_r = [{"method": "r", "script": str(write(tmp_path / "f.R", SCRIPT))}] if shutil.which("Rscript") else []
    write(tmp_path / "s.yaml", yaml.safe_dump(small_scenario(["in_python", *in_r], plugins=["p.py"], replications=5)))
    core, loops = {min(os.sched_getaffinity(0))}, []
    write(tmp_path / "p.py", PLUGIN.replace("CORE", str(core)))
    try:
        for _ in range(3):
            loops.append(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            os.sched_setaffinity(loops[-1].pid, core)
        said = cli(tmp_path, "run", "s.yaml", "--out", "out", "--jobs", 1).stdout
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert pd.read_csv(tmp_path / "out/summary.csv")["seconds"].between(0.015, 0.04).all()  # 0.08 by the wall clock
    assert "The machine was busy" in said
