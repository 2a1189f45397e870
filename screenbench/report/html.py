"""A document as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import jinja2

from screenbench.report.document import Section, Table
from screenbench.report.latex import to_latex
from screenbench.report.names import FileNames
from screenbench.report.splitting import side_by_side
from screenbench.report.spreadsheet import table_csv
from screenbench.report.typeset import joined

_EMS, _LONGEST_LINE = 66, 20  # of a table that fits both a desktop's page and A4, and of a text that can wrap
HEAVY_ROWS = 2500  # past which a browser is asked to lay out only the figures in sight and the sections that are open


def _base64(content: str | bytes) -> str:
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("screenbench.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "base64": _base64,
        "kind": lambda block: type(block).__name__,
        "parts": lambda table: side_by_side(table, _EMS, _LONGEST_LINE),
        "latex": to_latex,
        "csv": table_csv,
    }
    return environment


def to_html(document: Section) -> Iterator[str]:
    """In pieces, since a large study's page is too long to hold several times over."""
    names = FileNames(block.name for block in document.walk() if isinstance(block, Table))

    def standing_alone(table: Table, section: Section) -> Table:
        """For a download, with what the page around it says."""
        caption = table.caption if table.name else joined([section.title + ".", table.caption], " ")
        return replace(
            table, name=table.name or names.new(section.title), caption=caption, notes=table.notes or table.key
        )

    script = _environment().get_template("page.js").render()
    rows = sum(len(block.rows) for block in document.walk() if isinstance(block, Table))
    return (
        _environment()
        .get_template("page.html")
        .generate(
            document=document,
            script=script,
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
            alone=standing_alone,
            is_heavy=rows > HEAVY_ROWS,
        )
    )


def to_fragment(document: Section) -> str:
    """For a notebook, which brings its own styles and runs no script."""
    return _environment().get_template("fragment.html").render(document=document)
