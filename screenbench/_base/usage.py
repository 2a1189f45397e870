"""Noting what a piece of work really reads, since no reading of its source can tell."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any


@dataclass
class Usage:
    listens: bool  # to Python's own file operations, as well as to what is noted by hand
    started: int = field(default_factory=time.time_ns)
    read: set[str] = field(
        default_factory=set
    )  # a path is relative only if it was opened so, from the first step's folder
    written: set[str] = field(default_factory=set)
    plugins: set[str] = field(default_factory=set)  # whose screeners it called
    software: dict[tuple[str, str], str] = field(default_factory=dict)  # builds, by screener and name


_stack: list[Usage] = []


@contextmanager
def recording(*, listen: bool) -> Iterator[Usage]:
    first_folder()
    if listen:
        _start_listening()
    _stack.append(Usage(listen))
    try:
        yield _stack[-1]
    finally:
        _stack.pop()


@cache
def first_folder() -> str:
    return os.getcwd()


def is_recording() -> bool:
    return bool(_stack)


def note_file(path: Any, *, written: bool = False) -> None:
    if _stack and isinstance(path, str | bytes | os.PathLike):
        usage, name = _stack[-1], os.fsdecode(path)
        if not os.path.isabs(name) and os.getcwd() != first_folder():
            name = os.path.join(os.getcwd(), name)
        (usage.written if written else usage.read).add(name)


def note_plugin(name: str) -> None:
    if _stack:
        _stack[-1].plugins.add(name)


def note_software(screener: str, builds: Mapping[str, str]) -> None:
    """Software outside Python, whose builds that screener's `software` can look up again."""
    if _stack:
        _stack[-1].software |= {(screener, name): build for name, build in builds.items()}


def signature(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """What any write to a file changes, its status time first. None if there is no such file."""
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


@cache
def _start_listening() -> None:
    """For good, since an audit hook cannot be removed. So only workers do this."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not (_stack and _stack[-1].listens):
        return
    if event == "open":
        note_file(arguments[0], written=bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC)))
    elif event == "os.rename":
        note_file(arguments[1], written=True)
    elif event == "import":
        note_file(arguments[1])
    elif event in ("ctypes.dlopen", "sqlite3.connect"):
        note_file(arguments[0])
    elif event == "os.system":
        _note_command([arguments[0]], None)
    elif event == "subprocess.Popen":
        _note_command(arguments[1], arguments[2])


def _note_command(command: list[Any], folder: Any) -> None:
    """What a child process reads cannot be seen, so take its program and every word that names a file."""
    texts = [re.sub(r">\s*\S+", "", os.fsdecode(text)) for text in command]  # a shell's outputs aside
    words = [word.rpartition("=")[2].strip("'\"<") for text in texts for word in text.split()]
    note_file(shutil.which(words[0]) if words else None)
    for word in {*texts, *words}:
        note_file(os.path.join(os.fsdecode(folder or ""), word))
