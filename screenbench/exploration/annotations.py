"""What a file says of its features, such as their genes or positions."""

import re
from collections.abc import Sequence

import numpy as np

from screenbench.families.labels import MISSING_WORDS
from screenbench.tables.column import Column
from screenbench.tables.features import Features

_NAMING = [re.compile(pattern, re.IGNORECASE) for pattern in ("symbol", "^identifier$|gene.?name", "description|title")]
_PLACE = [re.compile(pattern, re.IGNORECASE) for pattern in ("^#?chr(om(osome)?)?$", "^(pos(ition)?|start)$")]
_LONGEST = 60


def annotations_of(features: Features, columns: Sequence[int]) -> list[tuple[str, list[str]]]:
    """Each annotation's name, and its values for these columns. A covariate that was added has none."""
    places = np.array(columns, np.intp)

    def cells(column: Column) -> list[str]:
        own = iter(column.take(places[places < len(column.values)]).labels)
        return [next(own) if j < len(column.values) else "" for j in columns]

    return [(column.name, cells(column)) for column in features.annotations]


def glosses(features: Features, columns: Sequence[int]) -> dict[int, str]:
    """For each column, the one annotation that best tells a reader what it is, if there is any."""
    found, names = annotations_of(features, columns), features.names

    def first(pattern: re.Pattern[str], k: int) -> str:
        cells = (values[k] for name, values in found if pattern.search(name))
        return next(
            (cell for cell in cells if cell.casefold() not in (*MISSING_WORDS, names[columns[k]].casefold())), ""
        )

    def gloss(k: int) -> str:
        place = [first(pattern, k).partition(";")[0] for pattern in _PLACE]  # featureCounts lists each exon's
        text = next(filter(None, (first(pattern, k) for pattern in _NAMING)), ":".join(place) if all(place) else "")
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"

    return {j: text for k, j in enumerate(columns) if (text := gloss(k))}
