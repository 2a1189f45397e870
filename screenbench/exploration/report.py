"""Findings as a page, and as its short form for a terminal."""

import numpy as np

from screenbench.exploration.annotations import glosses
from screenbench.exploration.explore import Answer, Findings
from screenbench.exploration.feature_tables import agreement_blocks, feature_blocks
from screenbench.exploration.frames import INTERCEPT, many_classes, terms_of
from screenbench.exploration.held_out import CLEAR, HeldOut
from screenbench.exploration.pairs import method_pairs
from screenbench.exploration.verdict import verdict
from screenbench.exploration.wording import (
    MEASURES,
    described,
    grouping_of,
    measure_entry,
    reading_of,
    scale_of,
    separation_of,
)
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Section, Table
from screenbench.report.glossary import with_terms
from screenbench.report.wording import AS_LINEAR, count, listing


class Report:
    def __init__(self, found: Findings, title: str) -> None:
        self._found, self._answers, self._dataset, self._title = found, found.answers, found.dataset, title
        self._names, self._family = found.dataset.features.names, found.dataset.response
        self._glosses = glosses(found.dataset.features, [*found.stand_ins, *found.alone[:1]])
        self.verdict = verdict(found, self._glossed)

    def brief(self) -> Section:
        lists = [
            f"{label}: {', '.join(map(self._glossed, a.order)) or 'nothing selected'}"
            for label, a in self._answers.items()
        ]
        opening: list[Block] = [*map(Paragraph, self.verdict), self._reading()]
        chosen: list[Block] = [Paragraph("Selected, best first:"), Bullets(lists)]
        return Section(self._title, [*opening, *self._methods(), *self._new_samples(), *chosen])

    def full(self, *, picture: bool = True) -> Section:
        each = [Section(label, [self._coefficients(label)], folded=True) for label in self._answers]
        caution = Paragraph(f"{scale_of(self._family)} After selection they tend to overstate effects.")
        sections = [
            Section("Verdict", [Bullets(self.verdict)] if self.verdict else []),
            Section("Data", [self._reading()]),
            Section("Methods", self._methods()),
            Section("New samples", self._new_samples()),
            *method_pairs(self._found),
            Section("Features", feature_blocks(self._found, self._glossed, picture=picture)),
            Section("Agreement", agreement_blocks(self._found)),
            Section("Coefficients", [caution, *each]),
        ]
        return with_terms(Section(self._title, [section for section in sections if section.blocks]))

    def _glossed(self, j: int) -> str:
        return self._names[j] + (f" ({self._glosses[j]})" if j in self._glosses else "")

    def _reading(self) -> Bullets:
        found, dataset, n = self._found, self._dataset, len(self._dataset.features.rows)
        items = [
            f"{count(n, 'sample')} and {count(found.screened, 'feature')} were screened.",
            described(self._family),
            *([grouping_of(found)] if found.group_count < n else []),
            *dataset.notes,
        ]
        if unusable := len(dataset.features.columns) - found.screened:
            items.append(
                "Left out features that are "
                f"constant{' given the kept columns' if dataset.keep.size else ''}: {unusable:,}."
            )
        if found.validated and found.ridge not in (*found.validated.measures, *found.failures):
            items.append("The table is too large for the baseline of ridge regression.")
        if dataset.keep.size:
            items.append(f"Kept in every model: {', '.join(self._names[j] for j in dataset.keep)}.")
        return Bullets([*items, *(f"{label} failed: {reason}" for label, reason in found.failures.items())])

    def _methods(self) -> list[Block]:
        found, scores = self._found, self._found.validated
        rows = [
            [
                Entry(label),
                Entry(str(len(a.order)), len(a.order), lower_is_better=True),
                Entry(a.size_rule),
                *_figures(scores, label),
            ]
            for label, a in self._answers.items()
        ]
        baselines = {
            found.ridge: (Entry("all", found.screened, lower_is_better=True), Entry("")),
            found.nothing: (Entry("0", 0, lower_is_better=True), Entry("")),
        }
        rows += [
            [Entry(k), *own, *_figures(scores, k)] for k, own in baselines.items() if scores and k in scores.measures
        ]
        key = self._method_key()
        headers = ["Method", "Selected", "Size by", *(f"Held-out {MEASURES[name]}" for name in _names(scores))]
        if any(notes := [*map(self._note, self._answers.values()), "", ""]):
            headers, rows = (
                [*headers, "Notes"],
                [[*row, Entry(note, alert=True)] for row, note in zip(rows, notes, strict=False)],
            )
        return [Table(headers, rows, key=key), Paragraph(key), *self._note_key()]

    def _note(self, answer: Answer) -> str:
        found = {
            "as linear": answer.selection.as_linear,
            "at its size cap": answer.selection.at_cap,
            "ranks no more": len(answer.order) < (self._found.settings.top or 0),
            "separated": answer.selection.separated,
        }
        return ", ".join(note for note, applies in found.items() if applies)

    def _note_key(self) -> list[Block]:
        selections = [answer.selection for answer in self._answers.values()]
        linear, separated = any(s.as_linear for s in selections), any(s.separated for s in selections)
        return [Paragraph(key) for key, used in ((AS_LINEAR, linear), (separation_of(self._family), separated)) if used]

    def _method_key(self) -> str:
        found = self._found
        if found.validated is None:
            return "Cross-validation was switched off."
        rules = {answer.size_rule for answer in self._answers.values()}
        sizes = " EBIC keeps only features with strong evidence, and CV any that help to predict." * (
            {"EBIC", "CV"} <= rules
        )
        folds = min(found.settings.folds, found.group_count)
        return (
            f"From {folds}-fold cross-validation, with the whole screening redone in each fold, which may select other "
            f"features.{sizes} {reading_of(_names(found.validated))} Parentheses and ± give standard errors, and "
            f"“clearly” means a one-sided p below {CLEAR} in a paired test and, against no features, in a test "
            "against chance too. "
            "The best of several methods tends to look a little better than it is."
        )

    def _new_samples(self) -> list[Block]:
        new, scores = self._found.new, self._found.tested
        if new is None or scores is None:
            return []
        notes, columns = list(new.notes), self._dataset.features.columns
        if lacking := [self._names[j] for j in columns[np.isnan(new.values[:, columns]).any(axis=0)].tolist()]:
            notes.append(f"Features that the new samples lack, repeat, or have with other alleles: {listing(lacking)}.")
        rows = [[Entry(label), *_figures(scores, label)] for label in scores.measures]
        table = Table(["Method", *(f"Test {MEASURES[name]}" for name in _names(scores))], rows)
        return [*([table] if rows else []), *([Bullets(notes)] if notes else [])]

    def _coefficients(self, label: str) -> Table:
        rows = [
            [Entry(INTERCEPT if j is None else self._glossed(j)), *(Entry(f"{v:.6g}", v) for v in values)]
            for j, values in terms_of(self._found, label)
        ]
        return Table(["Term", *([*map(str, many_classes(self._family))] or ["Coefficient"])], rows)


def _names(scores: HeldOut | None) -> list[str]:
    return list(next(iter(scores.measures.values()), {})) if scores else []


def _figures(scores: HeldOut | None, label: str) -> list[Entry]:
    return [measure_entry(*pair) for pair in scores.measures[label].items()] if scores else []
