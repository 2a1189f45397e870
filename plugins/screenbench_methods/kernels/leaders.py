"""A short list of the best-scoring columns, best first. Unused places hold a score of −1."""

from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel


@kernel
def clear(scores: Floats) -> None:
    for k in range(scores.size):
        scores[k] = -1.0


@kernel
def insert(columns: Indices, scores: Floats, j: int, score: float, tie: float) -> None:
    """Put a column into the list, after any that it beats by no more than `tie`."""
    place = scores.size
    while place > 0 and score > scores[place - 1] + tie:
        place -= 1
        if place + 1 < scores.size:
            columns[place + 1], scores[place + 1] = columns[place], scores[place]
    if place < scores.size:
        columns[place], scores[place] = j, score


@kernel
def filled(scores: Floats) -> int:
    count = 0
    while count < scores.size and scores[count] >= 0.0:
        count += 1
    return count
