"""`screenbench.merge`: the shards of a study, as one run."""

import os
import pathlib
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from screenbench._base.errors import InputError
from screenbench._base.folder import locked
from screenbench.api.run import claim, write_out
from screenbench.store.manifest import Manifest
from screenbench.store.merging import Merger, difference
from screenbench.store.migrations import FORMAT, EmptyStore
from screenbench.store.sqlite import FILE_NAME, open_store

if TYPE_CHECKING:
    from screenbench.api.results import Results

Folder = str | os.PathLike[str]


def merge(shards: Iterable[Folder], out: Folder) -> Results:
    """Gather the fits of some folders, which are not changed, in `out`, and write its reports.

    Shards may be missing, repeated or unfinished. Merging again adds what is new.
    """
    folders, target = (
        [pathlib.Path(shards)] if isinstance(shards, str | os.PathLike) else map(pathlib.Path, shards),
        pathlib.Path(out),
    )
    manifests = checked_shards(list(folders), target)
    with locked(target):
        pool(manifests, target)
        return write_out(target, force=False)


def checked_shards(folders: list[pathlib.Path], out: pathlib.Path) -> dict[pathlib.Path, Manifest]:
    """Those that have begun, in an order that does not depend on the one given."""
    manifests: dict[pathlib.Path, Manifest] = {}
    for place, folder in sorted({folder.resolve(): folder for folder in folders}.items()):
        if out.resolve().is_relative_to(place):
            raise InputError(f"merging never changes its inputs, so --out cannot be {folder} or lie in it")
        if (manifest := _manifest_in(folder)) is None:
            continue
        first = next(iter(manifests), folder)
        if reason := difference(manifests.setdefault(first, manifest), manifest):
            raise InputError(f"{first} and {folder} cannot be merged: {reason}{_other_versions(first, folder)}")
        manifests[folder] = manifest
    if not manifests:
        raise InputError(f"none of the folders holds a {FILE_NAME} with a scenario; give the shards' output folders")
    return manifests


def pool(manifests: dict[pathlib.Path, Manifest], out: pathlib.Path) -> None:
    first = max(manifests, key=lambda folder: len(_study_in(folder)))  # an unfinished shard may know of fewer files
    manifest, study = manifests[first], _study_in(first)
    origins = {own: os.path.relpath(first.resolve() / way, out.resolve()) for own, way in manifest.origins.items()}
    shards = manifest.shards if len({own.shards for own in manifests.values()}) == 1 else 1
    claim(out, study)
    with open_store(out, create=True) as target:
        merger = Merger(target, replace(manifest, origins=origins, shards=shards))
        for folder in manifests:
            with open_store(folder, untouched=True) as source:
                try:
                    merger.add(source)
                except InputError as error:
                    raise InputError(
                        f"{folder} cannot be merged with the other shards, or with {out}: {error}"
                    ) from None
        target.keep_study(study)


def _study_in(folder: pathlib.Path) -> dict[str, bytes]:
    with open_store(folder, untouched=True) as store:
        return store.study()


def _manifest_in(folder: pathlib.Path) -> Manifest | None:
    if not (folder / FILE_NAME).is_file():
        return None
    try:
        with open_store(folder, untouched=True) as store:
            if store.version < FORMAT:
                raise InputError(f"{folder} was made by an earlier screenbench, and cannot be merged")
            return store.manifest()
    except EmptyStore:
        return None


def _other_versions(*folders: pathlib.Path) -> str:
    versions = []
    for folder in folders:
        with open_store(folder, untouched=True) as store:
            versions.append(store.runs()[max(store.runs())].versions)
    first, second = versions
    changes = [
        f"{name} {first[name]} and {second[name]}" for name in first if first[name] != second.get(name, first[name])
    ]
    return f" ({'; '.join(changes)})" if changes else ""
