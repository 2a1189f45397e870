"""The choices that settle what a file leaves ambiguous."""

from dataclasses import dataclass
from typing import Literal

from screenbench.families.names import FamilyName, Ties

Missing = Literal["error", "drop", "drop-columns", "mean"]
Decimal = Literal["point", "comma"]


@dataclass(frozen=True)
class Options:
    transpose: bool = False  # features are in rows
    header: int | None = None  # the line of the column names, from 1; 0 if there are none
    sheet: str | None = None
    decimal: Decimal | None = None
    id: str | None = None  # the column of sample names or, if transposed, of feature names
    drop: tuple[str, ...] = ()
    missing: Missing = "error"
    letter_calls: bool = False  # are expected, even where too few samples show it


@dataclass(frozen=True)
class Outcome:
    """What is to be explained."""

    response: str  # a column; with an event, of times
    event: str | None = None  # a column, or COLUMN=VALUE
    family: FamilyName | None = None
    ties: Ties | None = None
    groups: str | None = None  # the column that says which samples are not independent

    @property
    def columns(self) -> list[str]:
        """The names that it may refer to."""
        return [self.response, *({self.event, self.event.partition("=")[0]} if self.event else ())]
