"""The family trees of a book, packed on one page or on several."""

from collections.abc import Callable, Sequence

from novel2graph.languages.captions import load_captions
from novel2graph.languages.language import load_language
from novel2graph.model import Summary
from novel2graph.output.descriptions import get_role_noun
from novel2graph.output.drawing import frame
from novel2graph.output.drawing.brackets import build_marriage_line
from novel2graph.output.drawing.frame import HEADER_HEIGHT, MARGIN, SMALL_FONT_SIZE
from novel2graph.output.drawing.marks import MUTED_COLOUR, Box, Line, Mark, Page, Text
from novel2graph.output.drawing.paper import get_layout_size
from novel2graph.output.drawing.pedigree import build_pedigrees
from novel2graph.output.drawing.selection import filter_relations, is_family
from novel2graph.output.drawing.tree import Tree, lay_out_tree
from novel2graph.output.drawing.typography import wrap_text
from novel2graph.output.options import PictureOptions

DEFAULT_RELATIVE_COUNT = 40
_SCALES = (1.7, 1.5, 1.35, 1.2, 1.1, 1.0, 0.93, 0.86)
_TREE_SPACING = 18 + 16j
_PAGE_MARGINS = complex(2 * MARGIN, HEADER_HEIGHT + MARGIN + 20)
_LEGEND_ENTRIES: list[frame.LegendEntry] = [
    ("married", 18, lambda position: [build_marriage_line(position - 9, position + 9)]),
    (
        "descent",
        18,
        lambda p: [Line(((p - 9 + 3j, p - 9 - 3j, p + 9 - 3j, p + 9 + 3j),), MUTED_COLOUR)],
    ),
    frame.build_line_entry("other_kin", 0, dashed=True),
]


def build_family_page(summary: Summary, options: PictureOptions) -> Page:
    """Return one page with every tree of `summary`, which grows if they do not fit the paper."""
    return _build_page(summary, _lay_out_trees(summary, options), get_layout_size(options))


def build_family_pages(summary: Summary, options: PictureOptions) -> list[Page]:
    """Return the trees of `summary` on the pages that they need. Only a lone tree's page grows."""
    paper = get_layout_size(options)
    groups = _pack_first_fit(
        _lay_out_trees(summary, options),
        lambda trees: abs(_select_page_size(trees, paper)[0]) < abs(paper) + 1,
    )
    return [_build_page(summary, trees, paper) for trees in groups]


def build_tree_pages(summary: Summary, options: PictureOptions) -> list[Page]:
    """Return each family tree of `summary` on a page of its own size, for the report."""
    trees = _lay_out_trees(summary, options)
    return [Page("", tree.size + 12j, tuple(tree.build_marks(8j, 1))) for tree in trees]


def _build_page(summary: Summary, trees: Sequence[Tree], paper: complex) -> Page:
    translations = load_captions(summary.locale)
    characters = [character for tree in trees for character, _ in tree.nodes]
    size, scale = _select_page_size(trees, paper)
    details = [
        summary.author,
        translations["tree"],
        frame.format_character_count(len(characters), summary),
    ]
    marks = frame.build_heading(summary, details, size.real)
    if not trees:
        return Page(
            summary.title, size, (*marks, frame.build_notice(translations["no_family"], size))
        )
    marks += frame.build_legend(
        [frame.list_character_legend(characters), _LEGEND_ENTRIES], summary.locale
    )
    area = Box(complex(MARGIN, HEADER_HEIGHT + 10), size - _PAGE_MARGINS)
    marks += _place_trees(trees, area, scale)
    notes = _describe_undrawn_relations(summary, trees)
    for row, line in enumerate(wrap_text(notes, SMALL_FONT_SIZE, area.size.real, 3)):
        position = complex(MARGIN, size.imag - MARGIN - 6 + 10 * row)
        marks.append(Text(position, line, SMALL_FONT_SIZE, MUTED_COLOUR))
    return Page(summary.title, size, tuple(marks))


def _lay_out_trees(summary: Summary, options: PictureOptions) -> list[Tree]:
    related = {end for r in filter(is_family, summary.relations) for end in (r.source, r.target)}
    characters = [character for character in summary.characters if character.id in related]
    characters = characters[: options.top or DEFAULT_RELATIVE_COUNT]
    by_id = {character.id: character for character in characters}
    families = build_pedigrees(list(by_id), filter_relations(summary, characters))
    return [lay_out_tree(family, by_id, summary.locale) for family in families]


def _describe_undrawn_relations(summary: Summary, trees: Sequence[Tree]) -> str:
    """Return a description of the relations that `trees` cannot show."""
    by_id = {character.id: character for character in summary.characters}
    rules = load_language(summary.locale).wording
    notes = []
    for relation in (relation for tree in trees for relation in tree.undrawn):
        source, target = by_id[relation.source], by_id[relation.target]
        role = get_role_noun(relation.kinds[0], source.gender, True, summary.locale)
        notes.append(
            source.name + rules.comma + rules.role_template.format(role=role, names=target.name)
        )
    return rules.semicolon.join(notes)


def _pack_first_fit(trees: Sequence[Tree], fits: Callable[[list[Tree]], bool]) -> list[list[Tree]]:
    """Return `trees` in groups: each joins the first group that still satisfies `fits` with it."""
    groups: list[list[Tree]] = []
    for tree in trees:
        if group := next((group for group in groups if fits([*group, tree])), None):
            group.append(tree)
        else:
            groups.append([tree])
    return groups


def _pack_rows(trees: Sequence[Tree], width: float) -> list[list[Tree]]:
    return _pack_first_fit(trees, lambda row: _compute_row_size(row).real <= width)


def _compute_row_size(row: Sequence[Tree]) -> complex:
    total_width = sum(tree.size.real for tree in row) + _TREE_SPACING.real * (len(row) - 1)
    return complex(total_width, max(tree.size.imag for tree in row) + _TREE_SPACING.imag)


def _select_page_size(trees: Sequence[Tree], paper: complex) -> tuple[complex, float]:
    """Return the page size and scale: `paper` in either orientation if `trees` fit, or larger."""
    page_scale = 1.0
    while True:
        for scale in _SCALES:
            for orientation in (paper, complex(paper.imag, paper.real)):
                size = complex(
                    round(orientation.real * page_scale), round(orientation.imag * page_scale)
                )
                area = (size - _PAGE_MARGINS) / scale
                rows = [_compute_row_size(row) for row in _pack_rows(trees, area.real)]
                fits_width = all(row.real <= area.real for row in rows)
                if fits_width and sum(rows, 0j).imag <= area.imag:
                    return size, scale
        page_scale *= 2**0.25


def _place_trees(trees: Sequence[Tree], area: Box, scale: float) -> list[Mark]:
    rows = _pack_rows(trees, area.size.real / scale)
    total_height = sum(_compute_row_size(row).imag for row in rows)
    free_height = (area.size.imag - scale * total_height) / len(rows)
    marks: list[Mark] = []
    y = min(free_height / 2, 60)
    for row in rows:
        free_width = area.size.real - scale * _compute_row_size(row).real
        x = free_width / len(row) / 2
        for tree in row:
            marks += tree.build_marks(area.corner + complex(x, y), scale)
            x += scale * (tree.size.real + _TREE_SPACING.real) + free_width / len(row)
        y += scale * _compute_row_size(row).imag + min(free_height, 60)
    return marks
