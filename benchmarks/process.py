"""One command, in a process of its own."""

import os
import pathlib
import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks.timing import timed

# A child's peak memory would otherwise count its workers', and this process's from before the exec.
_MEASURED = """
import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
from screenbench.cli import main
main()
"""


def command(folder: pathlib.Path, *arguments: object) -> tuple[float, float]:
    """Its seconds and, on Linux, the peak resident bytes of its own process."""
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    line = [sys.executable, "-c", _MEASURED, *map(str, arguments)]
    seconds, done = timed(partial(subprocess.run, line, cwd=folder, env=environment, capture_output=True, check=True))
    last = done.stderr.split()[-1]
    return seconds, 1024 * float(last) if last.isdigit() else np.nan
