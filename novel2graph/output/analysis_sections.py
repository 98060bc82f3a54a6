"""The analysis as sections of the HTML report."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from novel2graph.network.analysis import Analysis
from novel2graph.output.measure_names import MEASURE_NAMES, MEASURE_NOTES, format_number

if TYPE_CHECKING:
    from novel2graph.output.report import Section

MAX_MISSING_TIE_COUNT = 10
SCREEN_SCALE = 1.25  # Font sizes for print are too small on a screen.
_FIGURES = {
    "rankings": ("Who is central", "Four ways to rank the cast."),
    "degrees": ("How ties are spread", "How many characters meet so many others."),
    "paths": ("How far apart people are", "Steps along ties, for every connected pair."),
    "small-world": ("Is it a small world?", "Above 1, σ means tight circles with short paths."),
    "dendrogram": ("Who belongs together", "The further left two branches join, the closer."),
    "groups": ("Groups", "The same clustering, with the ties inside each group."),
    "importance": ("Importance over time", "Who carries each chapter."),
    "change": ("Turning points", "Where the story turns to other pairs of people."),
    "communities": ("Communities over time", "Who moves in which circle, and when."),
}


def build_sections(analysis: Analysis, pictures: Mapping[str, bytes]) -> list[Section]:
    from novel2graph.output.report import Section

    measures = [
        (MEASURE_NAMES[name], format_number(value), MEASURE_NOTES[name])
        for name, value in analysis.measures._asdict().items()
    ]
    report_sections = [
        Section("Network analysis", table=[("Measure", "Value", "Meaning"), *measures])
    ]
    for name, svg in pictures.items():
        title, note = _FIGURES[name]
        report_sections.append(
            Section(title, _prepare_inline_svg(svg.decode(), name, title), note=note)
        )
    if analysis.missing_ties:
        note = "Pairs who never meet, though they know the same people."
        report_sections.append(
            Section("Likely missing ties", table=_tabulate_missing_ties(analysis), note=note)
        )
    return report_sections


def _tabulate_missing_ties(analysis: Analysis) -> list[Sequence[object]]:
    rows = (
        (
            f"{tie.source_name} and {tie.target_name}" + f" ({tie.kinds})" * bool(tie.kinds),
            format_number(tie.score),
            tie.shared_neighbours,
        )
        for tie in analysis.missing_ties[:MAX_MISSING_TIE_COUNT]
    )
    return [("Pair", "Score", "Shared neighbours"), *rows]


def _prepare_inline_svg(svg: str, name: str, title: str) -> str:
    """Return `svg` for inlining in HTML: ids prefixed with `name`, and no styles or comments."""
    svg = re.sub(r"<!--.*?-->|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", re.sub(r"\s+", " ", svg))
    svg = re.sub(
        r'"([\d.]+)pt"', lambda size: f'"{float(size[1]) * SCREEN_SCALE:.0f}pt"', svg, count=2
    )
    return svg.replace("<svg", f'<svg role="img" aria-label="{title}" stroke-linejoin="round"', 1)
