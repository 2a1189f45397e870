"""Errors that name their cause, for showing without a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Location = tuple[str | int, ...]


class InputError(ValueError):
    """Something that the user supplied cannot be used. `location` is its place in a nested spec."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location: Location = location


class RunError(InputError):
    """A run cannot go on. The fits that it finished are stored."""


class InvalidOutput(ValueError):
    """A plugin returned something outside its contract."""


@contextmanager
def within(*location: str | int) -> Iterator[None]:
    """Place any InputError raised inside under these keys."""
    try:
        yield
    except InputError as error:
        error.location = (*location, *error.location)
        raise


def unknown(what: str, word: object, known: Iterable[str]) -> str:
    """The message for a word that is not among the known ones, with the likely one if any is near."""
    spellings = {name.casefold(): name for name in known}
    message = f"unknown {what} {word!r}"
    if near := difflib.get_close_matches(str(word).casefold(), spellings, n=1):
        return f"{message}; did you mean {spellings[near[0]]!r}?"
    if 0 < len(spellings) <= 40:
        return f"{message}; choose from: {', '.join(spellings.values())}"
    return message


def describe(error: BaseException) -> str:
    """An exception in one line."""
    text = " ".join(str(error).split())
    if isinstance(error, InputError | InvalidOutput):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
