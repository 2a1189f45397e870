"""The page's account of features, in which near-duplicates count as one."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from screenbench.exploration.clusters import NEAR_DUPLICATE, Cluster
from screenbench.exploration.explore import Findings
from screenbench.exploration.resamples import SUBSAMPLE_SHARE
from screenbench.exploration.significance import LEVEL
from screenbench.exploration.stability import PERMUTED_SUBSAMPLES
from screenbench.exploration.wording import p_text
from screenbench.report.document import Block, Bullets, Entry, Paragraph, Picture, Table
from screenbench.report.wording import MISSING, count

_STAND_INS_SHOWN, _FEATURES_DRAWN = 3, 30


def feature_blocks(found: Findings, name: Callable[[int], str], *, picture: bool) -> list[Block]:
    if not found.clusters:
        return [Paragraph("No method selected any feature.")]
    p_header = ["Adjusted p"] if found.evidence else []
    rows = [[Entry(name(cluster.leader)), *_figures(found, cluster)] for cluster in found.clusters]
    if _has_reference(found):
        nulls = [_percent(answer.null_frequency) for answer in found.answers.values()]
        rows.insert(
            0, [Entry("(top feature, permuted response)"), *[Entry("")] * (1 + len(p_header)), *nulls, Entry("")]
        )
    table = Table(["Feature", *p_header, "Methods", *found.answers, "Near-duplicates"], rows, key=" ".join(_key(found)))
    return [Bullets(_key(found)), table, *(_pictures(found) if picture and found.settings.subsamples else [])]


def _has_reference(found: Findings) -> bool:
    return bool(found.settings.subsamples and found.settings.permutations)


def _percent(share: float, *, lead: bool = False) -> Entry:
    return Entry(MISSING) if math.isnan(share) else Entry(f"{100 * share:.0f}", 100 * share, lead=lead)


def _figures(found: Findings, cluster: Cluster) -> list[Entry]:
    members, p = set(cluster.members), found.p(cluster.members)
    chosen = [not members.isdisjoint(answer.order) for answer in found.answers.values()]
    cells = [
        _percent(answer.votes.share(members), lead=lead)
        if found.settings.subsamples
        else Entry("yes" if lead else MISSING, lead, lead=lead)
        for answer, lead in zip(found.answers.values(), chosen, strict=True)
    ]
    names, hidden = found.dataset.features.names, len(cluster.others) - _STAND_INS_SHOWN
    others = ", ".join(f"{names[k]} ({r:.3f})" for k, r in cluster.others[:_STAND_INS_SHOWN])
    return [
        *([Entry(p_text(p), p, lead=p <= LEVEL, lower_is_better=True)] if found.evidence else []),
        Entry(str(sum(chosen)), sum(chosen)),
        *cells,
        Entry(others + (f" and {hidden:,} more" if hidden > 0 else "")),
    ]


def _key(found: Findings) -> list[str]:
    settings = found.settings
    key = [
        f"Each row is a feature together with its near-duplicates, whose correlation with it is at least "
        f"{NEAR_DUPLICATE}, up to sign. Bold under a method: it selects one of them on all the data."
    ]
    if found.evidence:
        key.append(
            "The p-value is for the claim that some feature of the row matters, adjusted for all that were screened. "
            f"It comes from {count(settings.splits, 'split')} of the samples, with the lasso choosing on one half and "
            "a test on the other. Near-duplicates split their evidence, so each one's own p, in selected.csv, may be "
            "larger. A large p does not show that a feature is unimportant."
        )
    if settings.subsamples:
        key.append(
            f"The numbers are the % of {count(settings.subsamples, 'subsample')}, each of {SUBSAMPLE_SHARE:.0%} of the "
            "data, that select a feature of the row."
        )
    if _has_reference(found):
        key.append(
            f"Pure noise can look stable too. The first row is the most that any feature reaches in "
            f"{count(settings.permutations, 'permutation')} of the response, on "
            f"{min(settings.subsamples, PERMUTED_SUBSAMPLES)} of the subsamples. A number no higher shows nothing."
        )
    return key


def _pictures(found: Findings) -> list[Picture]:
    from screenbench.report.figures.axes import percent_axis
    from screenbench.report.figures.canvas import Canvas, pictures
    from screenbench.report.figures.layout import Layout
    from screenbench.report.figures.style import Palette, house_style

    palette, clusters, names = (
        Palette(list(found.answers)),
        found.clusters[:_FEATURES_DRAWN],
        found.dataset.features.names,
    )
    legend = {label: palette.points(label) for label in found.answers}
    labels = ["(permuted response)"] * _has_reference(found) + [names[c.leader] for c in clusters]
    offsets = np.linspace(-0.5, 0.5, len(legend) + 2)[1:-1]

    def draw(canvas: Canvas, panel: Any, _: int, rows: list[int]) -> None:
        for (label, answer), offset in zip(found.answers.items(), offsets, strict=True):
            shares = [answer.null_frequency] * _has_reference(found) + [answer.votes.share(c.members) for c in clusters]
            canvas.plot(panel, label, 100 * np.array(shares)[rows], np.arange(len(rows)) + offset, **legend[label])
        percent_axis(panel.xaxis)

    height = max(0.15, 0.03 * len(legend))
    layout = Layout(
        [found.dataset.response_name],
        "% of subsamples",
        legend=legend,
        row_labels=labels,
        row_inches=height,
        picks_rows=False,
    )
    with house_style():
        return list(
            pictures(
                layout, draw, "frequency", f"How often each method selects the table's first {len(clusters)} features."
            )
        )


def agreement_blocks(found: Findings) -> list[Block]:
    if len(found.answers) < 2 or not found.clusters:
        return []
    leaders = {j: cluster.leader for cluster in found.clusters for j in cluster.members}
    chosen = {label: {leaders[j] for j in answer.order} for label, answer in found.answers.items()}
    rows = [
        [Entry(label), *(Entry(str(len(own & other)), len(own & other)) for other in chosen.values())]
        for label, own in chosen.items()
    ]
    key = "How many features both methods select, with near-duplicates as one. The diagonal has each one's total."
    return [Paragraph(key), Table(["Method", *chosen], rows, key=key)]
