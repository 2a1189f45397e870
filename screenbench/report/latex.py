"""Tables and figures as LaTeX floats to input, in the booktabs style. They need only booktabs and graphicx."""

import math
from collections.abc import Iterable, Iterator, Sequence

from screenbench.report import splitting
from screenbench.report.document import Entry, Picture, Table
from screenbench.report.latex_text import escape
from screenbench.report.typeset import wrapped
from screenbench.store.options import INCHES

_PREAMBLE = r"""% Compiles as it is. For a paper, \input the files in tables/.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,booktabs,graphicx}
\begin{document}
"""
_HEADER = "% Written by screenbench, and replaced with the report. Load booktabs and graphicx.\n"
# For a page that is narrower than the table was made for.
_SHRINK_TO_FIT = r"\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi"
_NOTES_WIDTH = r"\ifdim\wd0<0.7\linewidth0.7\linewidth\else\wd0\fi"  # the table's, unless that is a ribbon
_EMS_PER_INCH = 72.27 / 9  # of \small in a 10-point article
_LINES = 47  # that fit its page
_COLUMN = 4.0  # inches, past which a float spans both columns
_FLOATS_PER_FLUSH = 12  # LaTeX can hold back only so many


def ems_for(inches: float | None) -> float:
    """That a table may take; the outer columns have no gap beside them."""
    return (inches or INCHES["page"]) * _EMS_PER_INCH + splitting.GAP


def to_latex(table: Table) -> str:
    return _HEADER + _flushed(_floats(table))


def to_document(tables: Sequence[Table]) -> str:
    return _PREAMBLE + _flushed(piece for table in tables for piece in _floats(table)) + "\\end{document}\n"


def paragraph(text: str) -> str:
    """Sloppy, since a narrow column may find nowhere to break a list of settings."""
    return f"{{\\sloppy {escape(text)}\\par}}\n"


def figure_float(picture: Picture) -> str:
    caption_lines = (
        1.2 * splitting.ems(picture.caption) / ems_for(INCHES["page" if picture.inches > _COLUMN else "column"])
    )
    share = max(0.94 - 1.1 * caption_lines / _LINES, 0.3)  # of the page, that the caption leaves
    lines = [
        rf"\includegraphics[width=\ifdim\linewidth<{picture.inches:g}in\linewidth\else{picture.inches:g}in\fi,"
        rf"height={share:.2f}\textheight,keepaspectratio]{{figures/{picture.name}.pdf}}",
        rf"\caption{{{escape(picture.caption)}}}\label{{fig:{picture.name}}}",
    ]
    return _HEADER + _float("figure", picture.inches > _COLUMN, lines)


def _flushed(floats: Iterable[str]) -> str:
    return "".join("\\clearpage\n" * (k > 0 and k % _FLOATS_PER_FLUSH == 0) + own for k, own in enumerate(floats))


def _float(kind: str, is_wide: bool, lines: Sequence[str]) -> str:
    name = kind + "*" * is_wide
    return "\n".join([rf"\begin{{{name}}}[tp]", r"\centering", *lines, rf"\end{{{name}}}", ""])


def _floats(table: Table) -> Iterator[str]:
    parts = splitting.side_by_side(table, ems_for(table.inches))
    widest = max(sum(splitting.column_widths(part)) for part in parts)
    is_wide = table.inches > _COLUMN if table.inches else widest > ems_for(INCHES["column"])
    room = ems_for(table.inches or INCHES["page" if is_wide else "column"])
    prose = splitting.ems(table.caption) / room + 0.85 * splitting.ems(table.notes) / max(widest, 0.7 * room)
    lines = max(_LINES - math.ceil(prose), 15)
    pieces, sizes = [], []
    for part in parts:
        head = 2 + len(part.above) + max(map(len, _heading_lines(part)))
        for piece in splitting.one_after_another(part, _heights(part), lines - head):
            pieces.append(piece)
            sizes.append(head + sum(_heights(piece)) + 1.4 * len(piece.bands))
    pages = splitting.runs(sizes, lines)
    for number, page in enumerate(pages):
        if number:
            body = [r"\addtocounter{table}{-1}\caption[]{Continued.}"]
        else:
            body = [rf"\caption{{{escape(table.caption)}}}\label{{tab:{table.name}}}"]
        body.append(r"\small\setlength{\tabcolsep}{0.5em}")
        for place in page:
            body += [r"\sbox0{%", *_tabular(pieces[place]), _SHRINK_TO_FIT, r"\medskip\usebox0\par"]
        if table.notes and number == len(pages) - 1:
            body.append(rf"\smallskip\parbox{{{_NOTES_WIDTH}}}{{\footnotesize\raggedright {escape(table.notes)}\par}}")
        yield _float("table", is_wide, body)


def _heights(table: Table) -> list[int]:
    return [max(len(_text_lines(entry)) for entry in row) for row in table.rows]


def _text_lines(entry: Entry) -> list[str]:
    return [entry.text] if len(entry.text) <= splitting.LONGEST_LINE else wrapped(entry.text, splitting.LONGEST_LINE)


def _heading_lines(table: Table) -> list[list[str]]:
    widths = splitting.column_widths(table)
    return [wrapped(header, int(2.1 * width - 1)) for header, width in zip(table.headers, widths, strict=True)]


def _tabular(table: Table) -> Iterator[str]:
    # What follows a figure has a column of its own, so that the figures line up.
    doubled = [any(row[k].spread or row[k].mark for row in table.rows) for k in range(len(table.headers))]
    sides = ["r" if numeric else "l" for numeric in table.numeric]
    columns = "".join("r@{}l" if own else side for own, side in zip(doubled, sides, strict=True))
    yield rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
    yield r"\toprule"
    for level in range(len(table.above)):
        yield from _spanning_row(table.spans(level), doubled)
    headings = []
    for lines, side, own in zip(_heading_lines(table), sides, doubled, strict=True):
        text = _stacked(lines, "b", "c" if own else side)
        headings.append(rf"\multicolumn{{2}}{{c}}{{{text}}}" if own else text)
    yield _row(headings)
    yield r"\midrule"
    for number, (title, rows) in enumerate(table.banded()):
        if title:
            text = _stacked(wrapped(title, 60), "t", "l")
            yield (
                r"\addlinespace" * (number > 0)
                + rf"\multicolumn{{{len(sides) + sum(doubled)}}}{{@{{}}l}}{{\itshape {text}}} \\"
            )
        yield from (_row([*map(_entry, row, doubled, strict=True)]) for row in rows)
    yield r"\bottomrule"
    yield r"\end{tabular}}"


def _spanning_row(spans: Sequence[tuple[str, int]], doubled: Sequence[bool]) -> Iterator[str]:
    cells, rules, start = [], [], 0
    for text, count in spans:
        first, width = start + sum(doubled[:start]) + 1, count + sum(doubled[start : start + count])
        start += count
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{_stacked(wrapped(text, max(12, 8 * width)), 'b', 'c')}}}")
        trim = "l" if start == len(doubled) else "lr"
        rules += [rf"\cmidrule({trim}){{{first}-{first + width - 1}}}"] if text else []
    yield _row(cells)
    yield "".join(rules)


def _row(cells: Sequence[str]) -> str:
    # A rule or a line break would take a parenthesis for the start of an argument.
    return "{}" * cells[0].startswith("(") + " & ".join(cells) + r" \\"


def _stacked(lines: Sequence[str], anchor: str, side: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}" + r"\\".join(map(escape, lines)) + r"\end{tabular}"


def _entry(entry: Entry, doubled: bool) -> str:
    text = _stacked(_text_lines(entry), "t", "l") if entry.value is None else _signed(entry.text)
    text = rf"\textbf{{{text}}}" if entry.lead else text
    mark = rf"\textsuperscript{{{escape(entry.mark)}}}" if entry.mark else ""
    if doubled:
        return f"{text} & {mark}" + (rf"\,{{\footnotesize {_signed(entry.detail)}}}" if entry.spread else "")
    return text


def _signed(figures: str) -> str:
    return escape(figures.replace("-", "−").replace("e−", "e-"))
