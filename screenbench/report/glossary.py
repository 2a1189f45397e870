"""What the abbreviations in a document stand for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from screenbench.report.descriptions import describe_screener
from screenbench.report.document import Block, Bullets, Paragraph, Picture, Section, Table
from screenbench.report.wording import title
from screenbench.store.manifest import MetricEntry

_TERMS = {
    "AIC": "Akaike's information criterion",
    "AUC": "the area under the ROC curve: how often a case is ranked above a control",
    "BIC": "the Bayesian information criterion",
    "CV": "cross-validation",
    "DC_SIS": "screening by distance correlation",
    "EBIC": "the extended Bayesian information criterion, which also allows for the number of candidate variables",
    "F1": "the harmonic mean of the share of true variables selected and the share of selected ones that are true",
    "FDP": "the false discovery proportion: the share of selected variables that are null",
    "FDR": "the false discovery rate",
    "HOLP": "high-dimensional ordinary least-squares projection",
    "ISIS": "iterative sure independence screening",
    "MAF": "the minor allele frequency",
    "MCP": "the minimax concave penalty",
    "OLS": "ordinary least squares",
    "OMP": "orthogonal matching pursuit",
    "QaSIS": "quantile-adaptive sure independence screening",
    "RMSE": "the root mean squared error",
    "R²": "the share of the response's variance that is explained",
    "SCAD": "the smoothly clipped absolute deviation penalty",
    "SIRS": "sure independent ranking and screening",
    "SIS": "sure independence screening",
    "SNR": "the signal-to-noise ratio: the variance of Xβ over that of the noise",
}
SHAPE = "n and d: the numbers of samples and of candidate variables."


def with_terms(document: Section, more: Iterable[str] = ()) -> Section:
    """With a last section that has these definitions, and those of the abbreviations that it uses."""
    more = list(more)
    text = " ".join({*more, *(text for block in document.walk() for text in _texts(block))})
    used = [term for term in _TERMS if re.search(rf"(?<![^\W_]){term.replace('_', '[-_ ]')}(?![^\W_])", text, re.I)]
    items = [*(f"{term.replace('_', '-')}: {_TERMS[term]}." for term in used), *more]
    return replace(document, blocks=[*document.blocks, Section("Terms", [Bullets(items)])]) if items else document


def label_terms(specs: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """For each label that does not say it all, the screener behind it."""
    return [
        f"{label}: the screener {text}."
        for label, own in specs.items()
        if (text := describe_screener(own)) != label.casefold()
    ]


def metric_terms(metrics: Iterable[MetricEntry]) -> list[str]:
    """A rate says how often its event happens."""
    return [
        f"{title(own.name)}: {'how often ' * (own.kind == 'rate')}{own.summary[0].lower()}{own.summary[1:]}"
        for own in metrics
        if own.summary and title(own.name) not in _TERMS
    ]


def _texts(block: Block) -> Iterator[str]:
    match block:
        case Section(text) | Paragraph(text) | Picture(caption=text):
            yield text
        case Bullets(items):
            yield from items
        case Table():
            yield from (*block.headers, block.notes)
            yield from (entry.text for row in block.rows for entry in row if entry.value is None)
