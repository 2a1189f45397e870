"""A document as GitHub-flavoured Markdown."""

import re
from urllib.parse import quote

from tabulate import tabulate

from screenbench.report.document import Block, Bullets, Code, Entry, Pairs, Paragraph, Picture, Section, Table
from screenbench.report.splitting import side_by_side

_EMS = 100  # of a table
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Markup anywhere; an underscore at a word's edge; and the starts of links that need no markup.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&#~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_LIST_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), " ".join(text.split()))


def to_markdown(block: Block, level: int = 1) -> str:
    match block:
        case Pairs():
            return ""
        case Section(title, blocks, aside=aside):
            inner = (
                to_markdown(own, level + 1) for own in blocks if not (isinstance(own, Section) and own.is_interactive)
            )
            return "\n".join(filter(None, [f"{'#' * level} {escape(title)}\n", _paragraph(aside), *inner]))
        case Paragraph(text):
            return _paragraph(text)
        case Bullets(items):
            return "".join(f"- {_line(item)}\n" for item in items)
        case Code(text):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence}\n{text}\n{fence}\n"
        case Picture(name, caption):
            return (
                f"![{escape(caption.partition('. ')[0].removesuffix('.'))}](figures/{name}.png)\n\n{_line(caption)}\n"
            )
        case Table(caption=caption, notes=notes):
            parts = map(_table, side_by_side(block, _EMS))
            return "\n".join(filter(None, [_paragraph(caption), *parts, _paragraph(notes)]))


def _table(table: Table) -> str:
    alignment = ["right" if numeric else "left" for numeric in table.numeric] if table.rows else None
    cells = []
    for title, rows in table.banded():
        cells += [[f"{escape(title)}:", *[""] * (len(table.headers) - 1)]] if title else []
        cells += [[_entry(entry) for entry in row] for row in rows]
    return tabulate(cells, [*map(escape, table.full_headers)], "pipe", disable_numparse=True, colalign=alignment) + "\n"


def _paragraph(text: str) -> str:
    return f"{_line(text)}\n" if text else ""


def _line(text: str) -> str:
    return _LIST_START.sub(r"\1\\\2", escape(text))


def _entry(entry: Entry) -> str:
    text = escape(entry.text)
    text = f"[{text}]({quote(entry.link)})" if entry.link else text
    return f"{f'**{text}**' if entry.lead else text}{entry.mark} {entry.detail}".strip()
