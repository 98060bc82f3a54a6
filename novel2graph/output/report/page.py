"""The report's HTML, with its stylesheets, script, fonts and data inlined."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from html import escape
from pathlib import Path
from string import Template

from novel2graph.model import MIN_POLAR_SENTIMENT, Summary
from novel2graph.output.descriptions import describe_cutoff
from novel2graph.output.drawing.typography import WEB_FONT, build_font_face_css, sanitise_text
from novel2graph.output.report.volume import Data
from novel2graph.output.report.wording import build_wording_data

ASSETS = Path(__file__).parent / "assets"
_STYLESHEETS = ("page", "graph", "panel", "charts", "editor", "narrow")
_IMPORT = re.compile(r'^import [^;]*"\./([\w-]+\.js)";\n', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Section:
    """An extra part of the report: a figure, a table whose first row is its header, or both.

    `svg` is trusted markup. Everything else is text.
    """

    title: str
    svg: str | None = None
    table: Sequence[Sequence[object]] | None = None
    note: str = ""


def render_page(summary: Summary, book_data: Data, sections: Sequence[Section]) -> bytes:
    """Return the report of `summary`, whose script reads `book_data`, followed by `sections`."""
    data: Data = {
        "minPolarSentiment": MIN_POLAR_SENTIMENT,
        **build_wording_data(summary),
        **book_data,
    }
    captions, cutoff = data["captions"], describe_cutoff(summary.up_to, summary.locale)
    script = _bundle_script()
    style = "".join(_read_asset(f"{stylesheet}.css") for stylesheet in _STYLESHEETS)
    cast_rows = [(character.name, character.mentions) for character in summary.characters[:30]]
    page = Template(_read_asset("page.html")).substitute(
        {key: escape(caption) for key, caption in captions.items()},
        language=summary.locale,
        title=escape(sanitise_text(summary.title)),
        cutoff=escape(sanitise_text(cutoff)),
        style=f"{build_font_face_css()}\nhtml{{font-family:{WEB_FONT}}}\n{style}",
        sections="\n".join(map(_render_section, sections)),
        plain_cast=_render_table([(captions["cast"], ""), *cast_rows]),
        # "<" is escaped, so that book text cannot close the script element.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")


def _read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


@cache
def _bundle_script() -> str:
    """Return the modules as one script, since a page opened from disk cannot import files."""
    sources = {path.name: _read_asset(path.name) for path in sorted(ASSETS.glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()})
    script = "\n".join(_IMPORT.sub("", sources[name]) for name in order.static_order())
    return re.sub(r"^export ", "", script, flags=re.MULTILINE)


def _render_section(section: Section) -> str:
    parts = [f"<h2>{escape(section.title)}</h2>"]
    if section.note:
        parts.append(f'<p class="note">{escape(section.note)}</p>')
    if section.svg:
        parts.append(f'<div class="figure">{section.svg[section.svg.index("<svg") :]}</div>')
    if section.table:
        parts.append(f'<div class="scroll" tabindex="0">{_render_table(section.table)}</div>')
    return f'<section class="card extra">{"".join(parts)}</section>'


def _render_table(rows: Sequence[Sequence[object]]) -> str:
    def render_row(cells: Sequence[object], tag: str) -> str:
        return (
            f"<tr>{''.join(f'<{tag}>{escape(_format_cell(cell))}</{tag}>' for cell in cells)}</tr>"
        )

    body = "".join(render_row(cells, "td") for cells in rows[1:])
    return f"<table><thead>{render_row(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"


def _format_cell(value: object) -> str:
    return (
        "" if value is None else f"{round(value, 3):g}" if isinstance(value, float) else str(value)
    )
