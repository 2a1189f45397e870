"""A document as plain text, for a terminal."""

import shutil
import textwrap
from functools import partial

from tabulate import tabulate

from screenbench.report.document import Block, Bullets, Code, Entry, Pairs, Paragraph, Picture, Section, Table


def to_text(block: Block) -> str:
    width = min(shutil.get_terminal_size((110, 24)).columns, 110)
    fill = partial(textwrap.fill, width=width, break_on_hyphens=False)  # a label such as ISIS-SCAD stays whole
    match block:
        case Section(title, blocks):
            return "\n\n".join(filter(None, [_printable(title), *map(to_text, blocks)]))
        case Paragraph(text):
            return fill(_printable(text))
        case Bullets(items):
            return "\n".join(fill(_printable(item), initial_indent="- ", subsequent_indent="  ") for item in items)
        case Code(text):
            return textwrap.indent(text, "  ")
        case Picture() | Pairs():
            return ""
        case Table(rows=rows, caption=caption):
            wrapped = [textwrap.fill(_printable(header), 10, break_long_words=False) for header in block.full_headers]
            alignment = ["right" if numeric else "left" for numeric in block.numeric]
            cells = [list(map(_entry, row)) for row in rows]
            table = tabulate(cells, wrapped, "simple", disable_numparse=True, colalign=alignment if rows else None)
            lines = table.splitlines()
            for start, title in block.bands.items():  # afterwards, so that a title does not widen a column
                lines[start - len(rows)] = f"{_printable(title)}:\n{lines[start - len(rows)]}"
            table = "\n".join(lines)
            return "\n".join(filter(None, [to_text(Paragraph(caption)), table, to_text(Paragraph(block.notes))]))


def _entry(entry: Entry) -> str:
    return f"{'*' if entry.lead else ''}{_printable(entry.text)}{entry.mark} {entry.detail}".strip()


def _printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
