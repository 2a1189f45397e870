"""Whole numbers that depend on n and d, such as `n/log n`."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import Parameter

Value = Callable[[Mapping[str, float]], float]

_TOKEN = re.compile(r"\d*\.?\d+|log(?:2|10)(?=\s*\()|(?:log|sqrt)(?=[nd]\b)|[nd](?=log|sqrt)|[a-z]+|\*\*|\S")
_SPELLINGS = {"−": "-", "–": "-", "×": "*", "·": "*", "**": "^", "√": "sqrt", "ln": "log"}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "log": math.log,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
    "log2": math.log2,
    "log10": math.log10,
}
_OF_TWO: dict[str, Callable[..., float]] = {"min": min, "max": max}
_LONGEST = 100
_EXAMPLES = "a whole number, or a formula such as n-1, 2n/log n or sqrt(d)"


class Formula(str):
    """Its text, which is known to parse."""

    def __new__(cls, text: str) -> Self:
        _Parser(text).whole()
        return super().__new__(cls, " ".join(text.split()))

    def at(self, **sizes: float) -> int:
        """Rounded down."""
        try:
            return math.floor(_Parser(self).whole()(sizes) + 1e-9)
        except KeyError as error:
            raise InputError(f"{self} cannot use {error.args[0]} here") from None
        except ArithmeticError, ValueError:
            raise InputError(f"{self} has no value at {_listed(sizes)}") from None


def formulas_among(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Formula]:
    """The values that are text, for parameters that are whole numbers."""
    found = {}
    for name, value in given.items():
        if name in declared and isinstance(value, str) and not re.fullmatch(r"[-+\d.\s]*", value):
            parameter = declared[name]
            is_typed = int in parameter.parts and str not in parameter.parts and not parameter.choices
            try:
                if is_typed or (parameter.annotation is Any and type(parameter.default) is int):
                    found[name] = Formula(value)
            except InputError as error:
                if is_typed:
                    raise InputError(f"{name} should be {_EXAMPLES}; in {value!r:.60}, {error}", name) from None
    return found


def worked_out(declared: Mapping[str, Parameter], values: Mapping[str, Any], **sizes: float) -> dict[str, Any]:
    """With each formula replaced by its checked value."""

    def value_of(name: str, formula: Formula) -> Any:
        try:
            return declared[name].check(formula.at(**sizes))
        except InputError as error:
            raise InputError(
                f"{error}, from {formula} at {_listed(sizes)}" if error.location else str(error), name
            ) from None

    return {name: value_of(name, value) if isinstance(value, Formula) else value for name, value in values.items()}


def _listed(sizes: Mapping[str, float]) -> str:
    return " and ".join(f"{name} = {value}" for name, value in sizes.items())


class _Parser:
    """By recursive descent, into functions of the sizes."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise InputError(f"there are more than {_LONGEST} characters")
        self._tokens = [_SPELLINGS.get(token, token) for token in reversed(_TOKEN.findall(text.lower()))]

    def whole(self) -> Value:
        value = self._sum()
        self._expect("")
        return value

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def _expect(self, token: str) -> None:
        if (found := self._take()) != token:
            hint = "; in YAML, put a formula with a comma in quotes" * (token == ",")
            raise InputError(f"{found!r} is out of place" if found else f"{token!r} is missing{hint}")

    def _sum(self) -> Value:
        value = self._product()
        while self._next in ("+", "-"):
            value = _applied(_OPERATORS[self._take()], value, self._product())
        return value

    def _product(self) -> Value:
        value, last = self._power(), "*"
        while self._next in ("*", "/") or re.match(r"[a-z(]", self._next):
            if last == "/" and self._next not in ("*", "/"):
                raise InputError("it is not clear what is divided by; add brackets, as in n/(2 log n)")
            last = self._take() if self._next in ("*", "/") else "*"
            value = _applied(_OPERATORS[last], value, self._power())
        return value

    def _power(self) -> Value:
        value = self._atom()
        return _applied(_OPERATORS[self._take()], value, self._power()) if self._next == "^" else value

    def _atom(self) -> Value:
        token = self._take()
        if token in ("n", "d"):
            return lambda sizes: float(sizes[token])
        if re.fullmatch(r"[\d.]*\d", token):
            return lambda _: float(token)
        if token == "(":
            value = self._sum()
            self._expect(")")
            return value
        if token in _FUNCTIONS:
            is_bare, value = self._next != "(", _applied(_FUNCTIONS[token], self._atom())
            if is_bare and re.match(r"[a-z(^]", self._next):
                raise InputError(f"it is not clear what {token} applies to; add brackets")
            return value
        if token in _OF_TWO:
            self._expect("(")
            first = self._sum()
            self._expect(",")
            value = _applied(_OF_TWO[token], first, self._sum())
            self._expect(")")
            return value
        if token.isalpha():
            raise InputError(
                "the number of columns is d"
                if token == "p"
                else unknown("name", token, ["n", "d", *_FUNCTIONS, *_OF_TWO])
            )
        raise InputError(f"{token!r} is out of place" if token else "something is missing at the end")


def _applied(function: Callable[..., float], *arguments: Value) -> Value:
    return lambda sizes: function(*(argument(sizes) for argument in arguments))
