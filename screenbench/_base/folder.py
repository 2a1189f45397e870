"""An output folder: one writer at a time, and no file replaced that screenbench did not write."""

import fcntl
import hashlib
import json
import os
import pathlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from screenbench._base.errors import InputError

Content = str | bytes | Iterator[str]

_LOCK, _LEDGER = ".screenbench.lock", ".screenbench.json"
STUDY = "study"  # the subfolder of a run with a copy of its scenario and code
SCENARIO_FILE, DATA_LIST = "scenario.yaml", "data.sha256"  # in it


def default_folder(name: str) -> pathlib.Path:
    return pathlib.Path("reports", re.sub(r"[^\w.-]+", "_", name).strip("._")[:100] or "scenario")


@contextmanager
def locked(folder: pathlib.Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock however the process ends."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _LOCK).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {folder}; wait for it to end, or choose another --out") from None
        except OSError as error:
            raise InputError(
                f"cannot lock {folder}: its file system does not support locks ({error.strerror}), without which two "
                "runs could damage the results. Give --out a folder on a local disk, or have the file system mounted "
                "with locks (on Lustre, `-o flock`)"
            ) from None
        yield


def is_copy_of_study(folder: pathlib.Path) -> bool:
    return folder.name == STUDY and (folder.parent / _LEDGER).exists()


def write_atomically(path: pathlib.Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            for piece in [content] if isinstance(content, str | bytes) else content:
                file.write(piece.encode() if isinstance(piece, str) else piece)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Ledger:
    """The files in a folder that screenbench wrote, and a stamp of what they show.

    `presumed` says that a folder with no ledger, such as a copy made without hidden files, is ours.
    """

    def __init__(self, folder: pathlib.Path, command: str, *, presumed: bool = False) -> None:
        self.folder, self._command = folder, command
        self._digests: dict[str, str] = {}  # of the study's files, which a reader may well edit
        try:
            saved = json.loads((folder / _LEDGER).read_bytes())
            self._files, self._stamp, self._presumed = set(saved["files"]), saved["stamp"], False
            owner, self._digests = saved["command"], saved.get("digests", {})
        except FileNotFoundError, ValueError, KeyError:
            self._files, self._stamp, self._presumed, owner = set(), "", presumed, command
        if owner != command and self._files:
            raise InputError(f"{folder} holds the output of `screenbench {owner}`; choose another --out")

    def shows(self, stamp: str) -> bool:
        return stamp == self._stamp and all((self.folder / name).is_file() for name in self._files)

    def check(self, names: Iterable[str]) -> None:
        names = list(names)
        for name in (name for name in names if os.path.isabs(name) or ".." in pathlib.PurePath(name).parts):
            raise InputError(f"{name} would lie outside {self.folder}")
        for name, digest in self._digests.items():
            if (file := self.folder / name).is_file() and _digest(file.read_bytes()) != digest:
                raise InputError(f"{file} has been edited, and would be replaced; move it, or choose another --out")
        foreign = [name for name in names if name not in self._files and (self.folder / name).exists()]
        if foreign and not self._presumed:
            raise InputError(
                f"{self.folder} already holds {', '.join(foreign)}, which screenbench did not write; "
                "move what is yours, or choose another --out"
            )

    def claim(self, names: Iterable[str]) -> None:
        """Check these names before any work is done, and from now on presume nothing."""
        self.check(names)
        if not self._presumed:
            self._save(self._files, self._stamp)

    def replace(self, files: Mapping[str, Content], stamp: str = "") -> None:
        """Write these files, and remove those of ours that are not among them."""
        self.check(files)
        self._digests = {}
        self._save(self._files | files.keys(), "")  # first, so that a failure half way leaves them ours
        for name, content in files.items():
            write_atomically(self.folder / name, content)
        for name in self._files - files.keys():
            if (self.folder / name).resolve().is_relative_to(self.folder.resolve()):
                (self.folder / name).unlink(missing_ok=True)
        self._digests = {k: _digest(v) for k, v in files.items() if k.startswith(f"{STUDY}/") and isinstance(v, bytes)}
        self._save(set(files), stamp)

    def _save(self, names: set[str], stamp: str) -> None:
        write_atomically(
            self.folder / _LEDGER,
            json.dumps({"command": self._command, "files": sorted(names), "stamp": stamp, "digests": self._digests}),
        )
        self._files, self._stamp = names, stamp


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
