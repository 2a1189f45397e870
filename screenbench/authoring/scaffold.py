"""The files that `screenbench new` writes."""

import json
import keyword
import pathlib
import re
from collections.abc import Sequence
from string import Template

from screenbench._base.errors import InputError, unknown
from screenbench.plugins.registry import installed_registry
from screenbench.screening.method import Screener

_TEMPLATES = pathlib.Path(__file__).with_name("templates")
_USED_BY_THE_TEMPLATE = ("np", "Screener", "Selection", "hookimpl", "screenbench_screeners")
_RESPONSES = {
    "gaussian": "gaussian",
    "binomial": "{kind: binomial, prevalence: 0.3}",
    "poisson": "{kind: poisson, mean: 5}",
    "negative_binomial": "{kind: negative_binomial, mean: 5}",
    "cox": "{kind: cox, censoring: 0.3}",
    "multinomial": "{kind: multinomial, classes: 3}",
}


def scaffold(name: str, folder: pathlib.Path, *, package: bool, families: Sequence[str] = ()) -> list[pathlib.Path]:
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?", name) or keyword.iskeyword(name):
        raise InputError(f"{name!r} cannot name a function; use letters, digits and underscores, as in my_method")
    if name in _USED_BY_THE_TEMPLATE or name.casefold() in map(str.casefold, installed_registry().names(Screener)):
        raise InputError(f"the name {name!r} is taken; choose another")
    for family in families:
        if family not in _RESPONSES:
            raise InputError(unknown("family", family, _RESPONSES))
    families = list(dict.fromkeys(families))
    plugin, scenario = ("family_plugin", "family_scenario") if families else ("plugin", "scenario")
    if package:
        layout = {
            f"{name}/screenbench_{name}.py": plugin,
            f"{name}/{name}.yaml": scenario,
            f"{name}/pyproject.toml": "pyproject",
            f"{name}/README.md": "readme",
            f"{name}/tests/test_{name}.py": "test",
        }
    else:
        layout = {f"{name}.py": plugin, f"{name}.yaml": scenario}
    paths = [folder / file for file in layout]
    if existing := [str(path) for path in paths if path.exists()]:
        raise InputError(f"{' and '.join(existing)} would be overwritten; choose another name")
    values = {"name": name, "plugins": "" if package else f"plugins: [{name}.py]\n"}
    first = families[0] if families else "gaussian"
    values |= {
        "families": json.dumps(list(families)),
        "designs": "".join(
            f"  - {{<<: *base, name: {family}, response: {_RESPONSES[family]}}}\n" for family in families[1:]
        ),
        "first": first,
        "response": _RESPONSES[first],
    }
    for path, template in zip(paths, layout.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template((_TEMPLATES / f"{template}.txt").read_text()).substitute(values))
    return paths
