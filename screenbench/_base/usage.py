"""Noting what a piece of work really reads, since no reading of its source can tell."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

Access = Literal["read", "named", "wrote"]  # a file that is only named may be read or written, by other code
Signature = tuple[int, ...]


@dataclass
class Usage:
    """A path is relative only if it was opened so, from the first step's folder."""

    listens: bool  # to Python's own file operations, as well as to what is noted by hand
    on_write: Callable[[str], None] = lambda path: None
    started: int = field(default_factory=time.time_ns)
    read: dict[str, Signature | None] = field(default_factory=dict)  # as each was when first opened
    named: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    temporary: set[str] = field(default_factory=set)  # files and folders that `tempfile` made
    plugins: set[str] = field(default_factory=set)  # whose screeners it called
    software: dict[tuple[str, str], str] = field(default_factory=dict)  # builds, by screener and name


_stack: list[Usage] = []


@contextmanager
def recording(usage: Usage) -> Iterator[Usage]:
    first_folder()
    if usage.listens:
        _start_listening()
    _stack.append(usage)
    try:
        yield usage
    finally:
        _stack.pop()


@cache
def first_folder() -> str:
    return os.getcwd()


def is_recording() -> bool:
    return bool(_stack)


def note_file(path: Any, access: Access = "read") -> None:
    """Say that the current fit is using this file."""
    if not (_stack and isinstance(path, str | bytes | os.PathLike)):
        return
    usage, name = _stack[-1], os.fsdecode(path)
    if not os.path.isabs(name) and os.getcwd() != first_folder():
        name = os.path.join(os.getcwd(), name)
    if access == "wrote":
        usage.written.add(name)
        usage.on_write(name)
    elif access == "named":
        usage.named.add(name)
    elif name not in usage.read:
        usage.read[name] = signature(name)


def note_plugin(name: str) -> None:
    if _stack:
        _stack[-1].plugins.add(name)


def note_software(screener: str, builds: Mapping[str, str]) -> None:
    """Software outside Python, whose builds that screener's `software` can look up again."""
    if _stack:
        _stack[-1].software |= {(screener, name): build for name, build in builds.items()}


def signature(path: str | os.PathLike[str]) -> Signature | None:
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
        note_file(arguments[0], "wrote" if arguments[2] & (os.O_WRONLY | os.O_TRUNC) else "read")
        if arguments[2] & os.O_RDWR:
            note_file(arguments[0], "wrote")
    elif event == "sqlite3.connect":
        note_file(arguments[0], "read")
        note_file(arguments[0], "wrote")
    elif event == "os.rename":
        note_file(arguments[1], "wrote")
    elif event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
        _stack[-1].temporary.add(os.fsdecode(arguments[0]))
    elif event == "import":
        note_file(arguments[1])
    elif event == "ctypes.dlopen":
        note_file(arguments[0])
    elif event == "os.system":
        _note_command([arguments[0]], None)
    elif event == "subprocess.Popen":
        _note_command(arguments[1], arguments[2])


def _note_command(command: list[Any], folder: Any) -> None:
    """What a child process reads cannot be seen, so take its program and every word that names a file."""
    texts = [re.sub(r">\s*\S+", "", os.fsdecode(text)) for text in command]  # a shell's outputs aside
    words = [word.rpartition("=")[2].strip("'\"<") for text in texts for word in text.split()]
    note_file(shutil.which(words[0]) if words else None, "named")
    for word in {*texts, *words}:
        note_file(os.path.join(os.fsdecode(folder or ""), word), "named")
