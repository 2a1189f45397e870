"""Labels, settings and metrics as a paper prints them: ρ = 0.5, and not predictors.rho=0.5."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from screenbench.report import wording
from screenbench.report.typeset import GREEK, Typeset, joined, parts_of, typeset
from screenbench.store.manifest import Manifest
from screenbench.store.options import OF_SCREENER

_SYMBOLS = {
    **{name: typeset(letter, f"$\\{name}$") for letter, name in GREEK.items()},
    "n": typeset("n", "$n$"),
    "d": typeset("d", "$d$"),
    "r2": typeset("R²", "$R^2$"),
    "signal_sd": typeset("sd(Xβ)", r"$\mathrm{sd}(X\beta)$"),
    "coefficients.values": typeset("β", r"$\beta$"),
    "coefficients.size": "true variables",
    "coefficients.negative": "share negative",
    "snr": "SNR",
    "maf": "MAF",
}
_ROLES = ("predictors", "coefficients", "noise", "mean", "response", "groups", "data")
_VAGUE = ("size", "value", "share", "sd", "df", "scale", "strength", "mean")  # without their role


class Names:
    def __init__(self, math: Mapping[str, str] | None = None, varied: Iterable[str] = ()) -> None:
        self._math = math or {}
        self._uses = Counter(key.rpartition(".")[2] for key in set(varied))

    @classmethod
    def of(cls, manifest: Manifest) -> Names:
        return cls(manifest.report.math, (key for design in manifest.designs for key in design.grid))

    def label(self, text: str, plain: str | None = None) -> str:
        """As the scenario asks for it to be typeset, if it does."""
        plain = text if plain is None else plain
        return typeset(plain, self._math[text]) if text in self._math else plain

    def is_typeset(self, text: str) -> bool:
        return text in self._math

    def metric(self, column: str, kind: str) -> str:
        return self.label(column, wording.title(column)) + " (%)" * wording.is_percentage(column, kind)

    def setting(self, key: str, *, with_role: bool = True) -> str:
        role, _, last = key.rpartition(".")
        if key.startswith(OF_SCREENER):
            own = key.removeprefix(OF_SCREENER)
            return self.label(key, _SYMBOLS.get(own, own.replace(".", " ").replace("_", " ")))
        text = _SYMBOLS.get(key) or _SYMBOLS.get(last, last.replace("_", " "))
        if with_role and role and key not in _SYMBOLS and (last in _VAGUE or self._uses[last] > 1):
            text = joined([role.removesuffix("s"), text], " ")
        return self.label(key, text)

    def value(self, key: str, value: Any) -> str:
        if key in _ROLES:  # a whole generator, as in "cox censoring=0.3"
            kind, *params = re.split(r" ?\b(\w+)=", str(value))
            pairs = zip(params[::2], params[1::2], strict=True)
            own = [equation(self.setting(f"{key}.{name}", with_role=False), text) for name, text in pairs]
            return joined(["none" if kind == "None" else kind.replace("_", " "), *own])
        return number(value)

    def assignment(self, key: str, value: Any) -> str:
        key = key.removesuffix(".kind")
        if key in _ROLES:
            return self.setting(key) + ": " + self.value(key, value)
        return equation(self.setting(key), self.value(key, value))


def number(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join([*map(number, value[:30]), *['…'] * (len(value) > 30)])})"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return (f"{value:.6g}" if isinstance(value, float) else str(value)).replace("-", "−")
    return str(value)


def equation(name: str, value: str) -> str:
    """Typeset, it does not break across lines."""
    *before, last = parts_of(name)
    return Typeset(f"{name} = {value}", [*before, f"{last}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{value}"])


class FileNames:
    """Names that are safe for a file and for a LaTeX label, and that differ in more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._numbers: dict[str, Iterator[int]] = {}

    def new(self, text: str) -> str:
        unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^A-Za-z0-9]+", "_", unaccented).strip("_")[:60] or "design"
        numbers = self._numbers.setdefault(stem.casefold(), count(1))
        name = next(own for k in numbers if (own := stem + f"_{k}" * (k > 1)).casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name
