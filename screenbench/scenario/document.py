"""Reading a YAML file strictly, and finding the line of a value in it."""

import pathlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from screenbench._base import limits
from screenbench._base.errors import InputError, Location
from screenbench._base.text import decode

_TAG = "tag:yaml.org,2002:"
_TEXT_KEYS = ("name", "label", "description", "source", "note")
_ODD_SPACE = re.compile(r"(?:^[ -]*|[:,])([^\S ])")  # in an indent, or after a mark that needs a space


class _Loader(yaml.SafeLoader):
    """Scalars as in YAML 1.2: `5e3` is a number, `010` is ten, and `no` and `1:30` are text."""


_Loader.yaml_implicit_resolvers = {}
for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+(_[0-9]+)*",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor(_TAG + "int", lambda loader, node: int(node.value))


class _Dumper(yaml.SafeDumper):
    """It quotes what the loader would not read as text."""

    yaml_implicit_resolvers = _Loader.yaml_implicit_resolvers


def as_yaml(content: Any) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)


@dataclass(frozen=True)
class Document:
    path: pathlib.Path
    content: Any
    root: yaml.Node
    lines: list[str]

    def explain(self, error: InputError) -> str:
        """An error in the content, with its file and line."""
        line = self._line(error.location)
        return f"{self.path}, {_odd_spacing(self.lines, [line]) or f'line {line + 1}: {error}'}"

    def _line(self, location: Location) -> int:
        """Of the deepest part of this location that the file has."""
        node, line = self.root, self.root.start_mark.line
        for step in location:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                matches = [pair for pair in node.value if pair[0].value.casefold() == str(step).casefold()]
                if not matches:
                    break
                line, node = matches[-1][0].start_mark.line, matches[-1][1]
        return line


def _odd_spacing(lines: list[str], suspects: Iterable[int]) -> str:
    """A space that YAML does not take for one, as a web page or a word processor leaves, and the line mended."""
    for k in (k for k in suspects if k < len(lines)):
        if found := _ODD_SPACE.search(lines[k]):
            what = "a tab" if found[1] == "\t" else f"a {unicodedata.name(found[1]).lower()}"
            versions = [[re.sub(r"\s", " ", line.expandtabs(width)) for line in lines[: k + 1]] for width in (2, 4, 8)]
            mended = next(filter(_parses, versions), versions[0])[k]
            return f"line {k + 1}: it has {what} where YAML needs ordinary spaces. Retype it as\n{mended}"
    return ""


def _parses(lines: list[str]) -> bool:
    try:
        yaml.compose("\n".join(lines), _Loader)
    except yaml.YAMLError:
        return False
    return True


def read_document(path: pathlib.Path) -> Document:
    with path.open("rb") as file:
        return _parse(file.read(limits.SCENARIO_BYTES + 1), path)


def inline_spec(text: str) -> Any:
    """A screener as typed on the command line: a name, or a YAML mapping in braces."""
    return _parse(text.encode(), pathlib.Path(text)).content if text.lstrip().startswith("{") else text


def _parse(content: bytes, path: pathlib.Path) -> Document:
    lines: list[str] = []
    try:
        if len(content) > limits.SCENARIO_BYTES:
            raise InputError(f"the file is past the limit of {limits.SCENARIO_BYTES:,} bytes")
        text = decode(content)
        loader, lines = _Loader(text), text.splitlines()
        root = loader.get_single_node()
        if root is None:
            raise InputError("the file is empty")
        limits.enforce(_inspect(root, {}), limits.SCENARIO_VALUES, "values, with aliases expanded,")
        return Document(path, loader.construct_document(root), root, lines)
    except yaml.MarkedYAMLError as error:
        # The parser may only stumble on the next line.
        last = error.problem_mark.line if error.problem_mark else 0
        if odd := _odd_spacing(lines, range(max(last - 1, 0), last + 1)):
            raise InputError(f"{path}, {odd}") from None
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(f"{path}{line}: {error.problem}{begun}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: {error.reason} at character {error.position}; it may not be a text file") from None
    except RecursionError:
        raise InputError(f"{path}: values are nested too deeply, or an alias contains itself") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _inspect(node: yaml.Node, sizes: dict[int, int]) -> int:
    """Refuse repeated keys, keep names as they were typed, and count values as if aliases were expanded."""
    if id(node) in sizes:
        return sizes[id(node)]
    children = node.value if isinstance(node, yaml.SequenceNode) else []
    if isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be a word", problem_mark=key.start_mark)
            if key.value in lines:
                problem = f"{key.value!r} is given twice; it is also on line {lines[key.value]}"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.tag != _TAG + "merge":
                lines[key.value], key.tag = key.start_mark.line + 1, _TAG + "str"
            if key.value.casefold() in _TEXT_KEYS and isinstance(value, yaml.ScalarNode):
                value.tag = _TAG + "str"
            children.append(value)
    sizes[id(node)] = 1 + sum(_inspect(child, sizes) for child in children)
    return sizes[id(node)]
