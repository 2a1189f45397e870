"""The scenario and its code, laid out so that they run in another place."""

import os
import pathlib
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from screenbench._base import limits
from screenbench._base.folder import DATA_LIST, SCENARIO_FILE
from screenbench._base.sources import is_code
from screenbench.scenario.bundled import bundled_scenarios
from screenbench.scenario.document import as_yaml
from screenbench.scenario.model import Scenario

_NO_PATHS = ("name", "label", "description", "method", "kind", "source", "note", "focus")


class Layout:
    """Files that may refer to each other keep their relative places, but where they lay is not told."""

    def __init__(
        self,
        scenario: Scenario,
        bundles: Iterable[Collection[pathlib.Path]],
        read: list[pathlib.Path],
        digest: Callable[[pathlib.Path], str],
    ) -> None:
        self._scenario, self._digest = scenario, digest
        bundles = [[file.resolve() for file in bundle] for bundle in bundles if bundle]
        self._files = sorted({file.resolve() for bundle in (*bundles, read) for file in bundle if file.is_file()})
        # A file that was reached through ".." must stay within reach of the folder that it was reached from.
        bundles += [[pathlib.Path(*f.parts[: f.parts.index("..") + 1]), f.resolve()] for f in read if ".." in f.parts]
        home = scenario.file.parent if scenario.file else pathlib.Path.cwd()
        tops = [pathlib.Path(os.path.commonpath([file.parent for file in bundle])) for bundle in bundles]
        folders = list(dict.fromkeys([*[home] * any(top.is_relative_to(home) for top in tops), *tops]))
        roots = [folder for folder in folders if not any(other in folder.parents for other in folders)]
        self._roots = {root: pathlib.PurePosixPath(f"elsewhere-{k}" if k else "") for k, root in enumerate(roots)}

    def place(self, file: pathlib.Path) -> str | None:
        """Within the study's folder."""
        return next(
            (str(own / file.relative_to(root)) for root, own in self._roots.items() if file.is_relative_to(root)), None
        )

    def origins(self, folder: pathlib.Path) -> dict[str, str]:
        """For each of the study's folders, the way from a run's to where its files came from."""
        return {str(own): os.path.relpath(root, folder.resolve()) for root, own in self._roots.items()}

    def plain(self, value: Any) -> Any:
        """As YAML can hold it, with each path as the study has it."""
        if isinstance(value, Mapping):
            return {str(k): v if k in _NO_PATHS and type(v) is str else self.plain(v) for k, v in value.items()}
        if isinstance(value, np.ndarray | np.generic):
            return self.plain(value.tolist())
        if isinstance(value, list | tuple | range | set | frozenset):
            return [*map(self.plain, value)]
        if isinstance(value, str | pathlib.Path):
            file = self._scenario.located.get(pathlib.Path(value), value)
            return (self.place(file) or file.name) if isinstance(file, pathlib.Path) else str(value)
        if value is None or isinstance(value, int | float):
            return value
        return f"the Python object {getattr(value, '__name__', type(value).__name__)}"  # which names no screener

    def contents(self, *, with_data: bool) -> dict[str, bytes]:
        """Data may be private, so by default they are only listed."""
        public, files, left_out = next(iter(bundled_scenarios().values())).parent.resolve(), {}, []
        for file in self._files:
            if (place := self.place(file)) and (with_data or is_code(file) or file.parent == public):
                limits.enforce(file.stat().st_size, limits.COPIED_BYTES, f"bytes of {file.name} to copy")
                files[place] = file.read_bytes()
            else:
                left_out.append(f"{self._digest(file)}  {place or file.name}\n")
        files[SCENARIO_FILE] = as_yaml(self.plain(self._scenario.content)).encode()
        return files | ({DATA_LIST: os.fsencode("".join(left_out))} if left_out else {})
