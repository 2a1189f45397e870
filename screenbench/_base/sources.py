"""What a plugin's behaviour depends on: its source, its local helpers and the packages that it imports."""

import ast
import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import pathlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from screenbench._base.folder import is_copy_of_study

_SCRIPT_SUFFIXES = (".R", ".r", ".jl", ".sh", ".c", ".cpp")
_CODE_SUFFIXES = (".py", ".so", ".dylib", *_SCRIPT_SUFFIXES)
_DISTRIBUTION_NAMES = {"sklearn": "scikit-learn"}
# An index never gives two releases one version, so these, which would take seconds to read, are known by theirs.
_TOO_LARGE_TO_HASH = ("numpy", "scipy", "numba", "llvmlite", "sklearn", "pandas", "pyarrow", "matplotlib")
_IMPORTERS = ("import_module", "__import__")
_LOADERS = (*_IMPORTERS, "spec_from_file_location", "run_path", "run_module", "exec")
_COMPUTED_SOURCE = re.compile(r"""\bsource\s*\(\s*[^\s"']|[(,]\s*source\s*[,)]""")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]{1,200}(?=["'])""")


@dataclass
class Sources:
    files: set[pathlib.Path] = field(default_factory=set)
    packages: set[str] = field(default_factory=set)  # the import names of installed packages
    words: set[str] = field(default_factory=set)  # text constants, among them any screener called by name
    helpers: dict[str, pathlib.Path] = field(default_factory=dict)  # local modules, by import name


def trace(files: Iterable[pathlib.Path]) -> Sources:
    """Follow imports through local code. It is read, not run, so imports inside functions count too."""
    sources, pending = Sources(), list(files)
    folders = [file.parent for file in pending[:1]]
    while pending:
        file = pending.pop()
        if file in sources.files:
            continue
        sources.files.add(file)
        imports, words, computes_names = _mentions(file)
        if computes_names:  # there is no telling what it loads, so all of its kind nearby counts
            pending += _nearby(folders[0], file.suffix)
        sources.words |= words
        named = [word for word in words if word.endswith(_CODE_SUFFIXES)]
        scripts = (folder / word for folder in [file.parent, *folders] for word in named)
        pending += [script.resolve() for script in scripts if os.path.isfile(script)]
        for name in imports - sys.stdlib_module_names - {"screenbench"} - sources.helpers.keys():
            code = code_of(name, folders)
            if code and is_local(code[0]):
                sources.helpers[name] = code[0]
                pending += _files_under(code)
            elif code:
                sources.packages.add(name)
            else:  # it may be found only once the code has changed sys.path
                pending += [
                    near
                    for near in _nearby(folders[0], ".py")
                    if name in (near.stem, *near.parent.parts[len(folders[0].parts) :])
                ]
    return sources


def code_of(name: str, folders: list[pathlib.Path]) -> list[pathlib.Path]:
    """A top-level module's file, or a package's folders, without importing it."""
    try:
        spec = importlib.util.find_spec(name)
    except ImportError, ValueError:
        spec = None
    beside = importlib.machinery.PathFinder.find_spec(name, list(map(str, folders)))
    if beside and (spec is None or is_local(pathlib.Path(spec.origin or "."))):
        spec = beside  # and not a namesake in another plugin's folder
    if spec is None:
        return []
    places = list(spec.submodule_search_locations or [spec.origin or ""])
    return [pathlib.Path(place).resolve() for place in places if place and pathlib.Path(place).exists()]


def module_files(name: str) -> list[pathlib.Path]:
    """All the code of the top-level package that holds this module."""
    return _files_under(code_of(name.partition(".")[0], []))


def is_code(path: pathlib.Path) -> bool:
    return path.suffix in _CODE_SUFFIXES


def is_local(path: pathlib.Path) -> bool:
    """Whether code can change without any package's version changing."""
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not installed and not path.is_relative_to(_standard_library())


def file_digest(path: pathlib.Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def package_build(import_name: str) -> str:
    """A package's version and, after a #, a hash of its files, since new code can come at the same version."""
    version = package_version(import_name)
    if import_name in _TOO_LARGE_TO_HASH and not _built_from_source(import_name):
        return version
    files = _paths_under(code_of(import_name, []))
    digests = (file_digest(file) for file in files if "__pycache__" not in file.parts and file.is_file())
    return f"{version} #{hashlib.sha256(''.join(digests).encode()).hexdigest()[:16]}"


def _built_from_source(import_name: str) -> bool:
    """Whether pip installed it from a folder, a file or a repository, and not from an index."""
    found = importlib.metadata.distributions(name=_DISTRIBUTION_NAMES.get(import_name, import_name))
    return any(one.read_text("direct_url.json") and "conda" not in (one.read_text("INSTALLER") or "") for one in found)


def package_version(import_name: str) -> str:
    try:
        return importlib.metadata.version(_DISTRIBUTION_NAMES.get(import_name, import_name))
    except importlib.metadata.PackageNotFoundError:  # the full search is slow, so it comes second
        names = sorted(set(_distributions().get(import_name, [])))
        return " ".join(importlib.metadata.version(name) for name in names) or "not installed"


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(importlib.metadata.packages_distributions())


@cache
def _standard_library() -> pathlib.Path:
    return pathlib.Path(sysconfig.get_path("stdlib"))


def _paths_under(places: list[pathlib.Path]) -> list[pathlib.Path]:
    return [path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place])]


def _files_under(places: list[pathlib.Path]) -> list[pathlib.Path]:
    return [file for file in _paths_under(places) if is_code(file) and not file.name.startswith(".")]


def _nearby(folder: pathlib.Path, suffix: str) -> list[pathlib.Path]:
    """The code in a folder and the three levels below it, environments and hidden folders aside."""
    found = []
    for parent, children, names in os.walk(folder):
        here = pathlib.Path(parent)
        stop = len(here.parts) >= len(folder.parts) + 3 or not {"pyvenv.cfg", "conda-meta"}.isdisjoint(names + children)
        children[:] = [] if stop else [child for child in children if child[0] != "." and child != "site-packages"]
        children[:] = [child for child in children if not is_copy_of_study(here / child)]
        found += [here / name for name in names if name.lower().endswith(suffix.lower()) and name[0] != "."]
    return [file for file in found if file.is_file()]


def _mentions(file: pathlib.Path) -> tuple[set[str], set[str], bool]:
    """The top-level names that a file imports, its short texts, and whether it loads code by a computed name."""
    if file.suffix in _SCRIPT_SUFFIXES:
        text = file.read_text(errors="replace")
        return set(), set(_QUOTED.findall(text)), _COMPUTED_SOURCE.search(text) is not None
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes()))) if file.suffix == ".py" else []
    except SyntaxError:  # it fails when it is imported, with a better message
        nodes = []
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    imported = [name for node in nodes for name in _imported(node)]
    words = {text for text in texts if isinstance(text, str) and len(text) < 200}
    return {name.partition(".")[0] for name in imported if name}, words, None in imported


def _imported(node: ast.AST) -> Iterator[str | None]:
    """None for a name that is computed."""
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=str(name), level=0):
            yield name
        case ast.Call(func=ast.Name(id=loader) | ast.Attribute(attr=loader), args=[first, *_]) if loader in _LOADERS:
            yield str(first.value) if loader in _IMPORTERS and isinstance(first, ast.Constant) else None
