"""An exploration as tables and a figure."""

import pathlib

import numpy as np
import pandas as pd

from screenbench._base.arrays import Floats
from screenbench.exploration.annotations import annotations_of, glosses
from screenbench.exploration.explore import NEAR_DUPLICATE, SUBSAMPLE_SHARE, Answer, Exploration
from screenbench.exploration.wording import MEASURES, described, reading_of, scale_of, separation_of
from screenbench.families.interface import Estimate
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Picture, Section, Table
from screenbench.report.html import to_html
from screenbench.report.spreadsheet import to_csv
from screenbench.report.tables import mean_entry
from screenbench.report.wording import AS_LINEAR, MISSING, count, significant
from screenbench.screening.selection import Selection, strengths
from screenbench.tables.names import made_distinct

FILES = ("selected.csv", "report.html")
_STAND_INS_SHOWN, _FEATURES_DRAWN = 3, 30


class ExplorationReport:
    def __init__(self, exploration: Exploration, path: pathlib.Path) -> None:
        self._found, self._answers, self._dataset = exploration, exploration.answers, exploration.dataset
        self._names = exploration.dataset.features.table.names or []
        self._glosses = glosses(exploration.dataset.features, list(exploration.stand_ins))
        self._family = exploration.dataset.response
        self._many_classes = self._family.classes if self._family.name == "multinomial" else ()
        self._title = f"{path.name}: what explains {exploration.dataset.response_name}"

    def files(self) -> dict[str, str]:
        return {"selected.csv": to_csv(self.selected()), "report.html": to_html(self.full())}

    def selected(self) -> pd.DataFrame:
        rows, columns = [], []
        for label, answer in self._answers.items():
            coefs = self._coefficient_columns(answer.selection)
            for rank, j in enumerate([*self._dataset.keep.tolist(), *answer.order], start=1):
                others = "; ".join(self._names[k] for k, _ in self._found.stand_ins.get(j, []))
                kept = rank <= len(self._dataset.keep)
                rows.append((label, rank, self._names[j], *coefs[:, j], answer.frequency[j], kept, others))
                columns.append(j)
        coefficients = ["coefficient", *(f"coefficient_{label}" for label in self._many_classes)]
        annotations = annotations_of(self._dataset.features, columns)
        header = ["method", "rank", "feature", *coefficients, "frequency", "kept", "near_duplicates"]
        header += [name for name, _ in annotations]
        rows = [(*row, *(cells[k] for _, cells in annotations)) for k, row in enumerate(rows)]
        return pd.DataFrame(rows, columns=made_distinct(header, range(len(header)))[0])

    def _glossed(self, j: int) -> str:
        return self._names[j] + (f" ({self._glosses[j]})" if j in self._glosses else "")

    def _coefficient_columns(self, selection: Selection) -> Floats:
        assert selection.coef is not None
        return np.vstack([strengths(selection.coef), selection.coef]) if self._many_classes else selection.coef[None]

    def brief(self) -> Section:
        lists = [
            f"{label}: {', '.join(map(self._glossed, a.order)) or 'nothing selected'}"
            for label, a in self._answers.items()
        ]
        return Section(
            self._title,
            [
                self._reading(),
                self._methods(),
                self._method_key(),
                *self._note_key(),
                Paragraph("Selected, best first:"),
                Bullets(lists),
            ],
        )

    def full(self) -> Section:
        each = [Section(label, [self._coefficients(label)], folded=True) for label in self._answers]
        sections = [
            Section("Data", [self._reading()]),
            Section("Methods", [self._methods(), self._method_key(), *self._note_key()]),
            Section("Features", self._features()),
            Section("Agreement", self._agreement()),
            Section(
                "Coefficients",
                [
                    Paragraph(f"{scale_of(self._family)} After selection they tend to overstate effects."),
                    *each,
                ],
            ),
        ]
        return Section(self._title, [section for section in sections if section.blocks])

    def _reading(self) -> Bullets:
        dataset, samples = self._dataset, count(len(self._dataset.features.rows), "sample")
        items = [
            f"{samples} and {count(self._found.screened, 'feature')} were screened.",
            described(self._family),
            *dataset.notes,
        ]
        if unusable := len(dataset.features.columns) - self._found.screened:
            items.append(
                "Left out features that are "
                f"constant{' given the kept columns' if dataset.keep.size else ''}: {unusable:,}."
            )
        if dataset.keep.size:
            items.append(f"Kept in every model: {', '.join(self._names[j] for j in dataset.keep)}.")
        return Bullets([*items, *(f"{label} failed: {reason}" for label, reason in self._found.failures.items())])

    def _methods(self) -> Table:
        def row(label: str, size: int, measures: dict[str, Estimate], note: str = "") -> list[Entry]:
            figures = [
                Entry(significant(value), value)
                if name == "rmse"
                else mean_entry(value, error, places=None if value > 1000 else 2)
                for name, (value, error) in ((name, (e.value, e.error)) for name, e in measures.items())
            ]
            return [Entry(label), Entry(str(size), size), *figures, Entry(note, alert=True)]

        rows = [row(label, len(a.order), a.measures, self._note(a)) for label, a in self._answers.items()]
        nothing = "(mean only)" if self._family.name == "gaussian" else "(no features)"
        rows.append(row("(kept columns only)" if self._dataset.keep.size else nothing, 0, self._found.baseline))
        headers = ["Method", "Selected", *(f"Held-out {MEASURES[name]}" for name in self._found.baseline)]
        headers += ["Notes"] * any(entries[-1].text for entries in rows)
        return Table(headers, [entries[: len(headers)] for entries in rows])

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

    def _method_key(self) -> Paragraph:
        folds = min(self._found.settings.folds, len(self._dataset.features.rows))
        if not folds:
            return Paragraph("Cross-validation was switched off.")
        return Paragraph(
            f"From {folds}-fold cross-validation, with the whole screening redone in each fold, which may select other "
            f"features. Parentheses hold standard errors. {reading_of(self._found.baseline)}"
        )

    def _ordered_features(self) -> list[int]:
        """Those that most methods select, then those that subsamples select most often."""

        def standing(j: int) -> tuple[int, float]:
            answers = self._answers.values()
            return -sum(j in a.order for a in answers), -float(np.nansum([a.frequency[j] for a in answers]))

        return sorted(self._found.stand_ins, key=standing)

    def _features(self) -> list[Block]:
        features, draws = self._ordered_features(), self._found.settings.subsamples
        if not features:
            return [Paragraph("No method selected any feature.")]
        rows = []
        for j in features:
            chosen = [j in answer.order for answer in self._answers.values()]
            shares = [100 * answer.frequency[j] for answer in self._answers.values()]
            cells = [
                Entry(f"{share:.0f}", share, lead=lead) if draws else Entry("yes" if lead else MISSING, lead, lead=lead)
                for share, lead in zip(shares, chosen, strict=True)
            ]
            rows.append(
                [
                    Entry(self._glossed(j)),
                    Entry(str(sum(chosen)), sum(chosen)),
                    *cells,
                    Entry(self._stand_ins(j)),
                ]
            )
        key = "Bold: selected on all the data. "
        if draws:
            key += (
                f"The numbers are the % of {draws} subsamples, each of {SUBSAMPLE_SHARE:.0%} of the samples, "
                "that select the feature. "
            )
        key += (
            f"Near-duplicates have a correlation of at least {NEAR_DUPLICATE} with it, up to sign, and could "
            "stand in for it."
        )
        table = Table(["Feature", "Methods", *self._answers, "Near-duplicates"], rows)
        return [
            Paragraph(key),
            table,
            *([self._frequency_picture(features[:_FEATURES_DRAWN])] if draws else []),
        ]

    def _stand_ins(self, j: int) -> str:
        others = self._found.stand_ins[j]
        shown = ", ".join(f"{self._names[k]} ({r:.3f})" for k, r in others[:_STAND_INS_SHOWN])
        return shown + (f" and {len(others) - _STAND_INS_SHOWN:,} more" if len(others) > _STAND_INS_SHOWN else "")

    def _frequency_picture(self, features: list[int]) -> Picture:
        from screenbench.report.figures.canvas import Canvas, Palette, house_style, percent_axis

        palette = Palette(list(self._answers))
        legend = {label: palette.points(label) for label in self._answers}
        with house_style():
            canvas = Canvas(
                ["Selection frequency"],
                "% of subsamples",
                legend=legend,
                row_labels=[self._names[j] for j in features],
            )
            [panel] = canvas.panels
            for label, answer in self._answers.items():
                panel.plot(
                    100 * answer.frequency[features],
                    range(len(features)),
                    **legend[label],
                    markerfacecolor="none",
                )
            percent_axis(panel.xaxis)
            panel.grid(True, axis="y")
            return canvas.picture(
                "frequency", f"How often each method selects the first {len(features)} features of the table."
            )

    def _agreement(self) -> list[Block]:
        if len(self._answers) < 2:
            return []
        chosen = {label: set(answer.order) for label, answer in self._answers.items()}
        rows = [
            [Entry(label), *(Entry(str(len(own & other)), len(own & other)) for other in chosen.values())]
            for label, own in chosen.items()
        ]
        return [
            Paragraph("The number of features that both methods select. The diagonal has each one's total."),
            Table(["Method", *chosen], rows),
        ]

    def _coefficients(self, label: str) -> Table:
        answer = self._answers[label]
        assert answer.selection.coef is not None
        terms = [("(intercept)", answer.selection.intercept)] * (self._family.name != "cox")
        terms += [(self._glossed(j), answer.selection.coef[..., j]) for j in (*self._dataset.keep, *answer.order)]
        rows = [[Entry(name), *(Entry(f"{v:.6g}", v) for v in np.ravel(values).tolist())] for name, values in terms]
        return Table(["Term", *(map(str, self._many_classes) if self._many_classes else ["Coefficient"])], rows)
