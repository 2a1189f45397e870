"""The processor and memory of the machine that this process runs on."""

import os
import pathlib
import platform
import subprocess
from contextlib import suppress
from functools import cache

_CGROUP_FILES = [
    ("/sys/fs/cgroup", "memory.max", "memory.stat", "anon"),
    ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.stat", "total_rss"),
]


def available_memory() -> int:
    """Bytes that can be used without swapping, within any limit set by a container or a batch system."""
    import psutil

    available = int(psutil.virtual_memory().available)
    for mount, limit_file, usage_file, usage_key in _CGROUP_FILES:
        for group in _own_cgroups():
            folder = pathlib.Path(mount, group)
            with suppress(OSError, ValueError, KeyError):  # no such controller, or no limit
                usage = dict(line.split() for line in (folder / usage_file).read_text().splitlines())
                available = min(available, int((folder / limit_file).read_text()) - int(usage[usage_key]))
    return available


def _own_cgroups() -> set[pathlib.PurePath]:
    groups = {pathlib.PurePath(".")}
    with suppress(OSError):
        for line in pathlib.Path("/proc/self/cgroup").read_text().splitlines():
            group = pathlib.PurePath(line.split(":", 2)[2].lstrip("/"))
            groups |= {group, *group.parents}
    return groups


@cache
def hardware() -> str:
    return f"{_processor() or platform.machine()}, {os.cpu_count()} cores, {platform.system()}"


def _processor() -> str:
    if platform.system() == "Darwin":  # where `platform` calls every Apple chip "arm"
        command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    with suppress(OSError, KeyError):
        first = pathlib.Path("/proc/cpuinfo").read_text().split("\n\n")[0]
        fields = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in first.splitlines())}
        if "CPU part" in fields:
            return f"{platform.machine()} (implementer {fields['CPU implementer']}, part {fields['CPU part']})"
        # Virtual machines give many generations of processor one name.
        return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"
    return platform.processor()
