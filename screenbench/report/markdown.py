"""A document as GitHub-flavoured Markdown."""

import re
from urllib.parse import quote

from tabulate import tabulate

from screenbench.report.document import Block, Bullets, Code, Entry, Paragraph, Picture, Section, Table

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Markup anywhere; an underscore at a word's edge; and the starts of links that need no markup.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&#~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_LIST_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), " ".join(text.split()))


def to_markdown(block: Block, level: int = 1) -> str:
    match block:
        case Section(title, blocks):
            return "\n".join([f"{'#' * level} {escape(title)}\n", *(to_markdown(inner, level + 1) for inner in blocks)])
        case Paragraph(text):
            return _line(text) + "\n"
        case Bullets(items):
            return "".join(f"- {_line(item)}\n" for item in items)
        case Code(text):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence}\n{text}\n{fence}\n"
        case Picture(name, caption):
            return (
                f"![{escape(caption.partition('. ')[0].removesuffix('.'))}](figures/{name}.png)\n\n{_line(caption)}\n"
            )
        case Table(headers, rows, caption):
            alignment = ["right" if numeric else "left" for numeric in block.numeric]
            cells = []
            for title, band in block.banded():
                cells += [[f"{escape(title)}:", *[""] * (len(headers) - 1)]] if title else []
                cells += [[_entry(entry) for entry in row] for row in band]
            table = tabulate(
                cells,
                list(map(escape, block.full_headers)),
                "pipe",
                disable_numparse=True,
                colalign=alignment if rows else None,
            )
            return (
                (f"{_line(caption)}\n\n" if caption else "")
                + table
                + "\n"
                + (f"\n{_line(block.notes)}\n" if block.notes else "")
            )


def _line(text: str) -> str:
    return _LIST_START.sub(r"\1\\\2", escape(text))


def _entry(entry: Entry) -> str:
    text = escape(entry.text)
    text = f"[{text}]({quote(entry.link)})" if entry.link else text
    return f"{f'**{text}**' if entry.lead else text}{entry.mark} {entry.detail}".strip()
