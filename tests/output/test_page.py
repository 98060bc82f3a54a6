"""The content of a summary page, and the absence of overlaps on it."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from output.samples import (
    build_character,
    build_family_summary,
    build_random_summary,
    build_relation,
    build_summary,
)

from novel2graph.errors import UsageError
from novel2graph.output.drawing import symbols
from novel2graph.output.drawing.marks import A4, Line, Shape, Text
from novel2graph.output.drawing.routing import LABEL_FONT_SIZE
from novel2graph.output.drawing.summary_page import build_summary_page
from novel2graph.output.drawing.typography import measure_text
from novel2graph.output.options import PictureOptions


def lay_out_page(summary, earlier=(), **options):
    page = build_summary_page(summary, PictureOptions(**options), earlier)
    characters = {m.character: m for m in page.marks if isinstance(m, Shape) and m.character}
    relations = {m.characters: m for m in page.marks if isinstance(m, Line) and m.characters}
    return page, characters, relations


def sample_line_points(line):
    segments = (segment for stroke in line.polylines for segment in pairwise(stroke))
    return np.concatenate([np.linspace(a, b, 2 + int(abs(b - a))) for a, b in segments])


def is_within_label(points, line):
    offset = points - line.label_position
    half = measure_text(line.label, LABEL_FONT_SIZE) / 2
    return ((abs(offset.real) < half) & (abs(offset.imag) < LABEL_FONT_SIZE / 2)).any()


def list_strings(page):
    return [mark.string for mark in page.marks if isinstance(mark, Text)]


@pytest.mark.parametrize(
    ("count", "seed"), [(1, 0), (2, 0), (3, 1), (7, 2), (14, 3), (900, 4), (40, 5)]
)
def test_marks_stay_in_bounds_without_overlap(count, seed):
    page, characters, relations = lay_out_page(build_random_summary(count, seed))
    assert page.size == A4
    assert len(characters) == min(count, 20)
    for shape in characters.values():
        low, high = shape.position - shape.size / 2, shape.position + shape.size / 2
        assert low.real > 25 and high.real < 570 and low.imag > 105 and high.imag < 698
    for a, b in combinations(characters.values(), 2):
        assert abs(a.position - b.position) > (a.size.real + b.size.real) / 2
    for ends, line in relations.items():
        for key, shape in characters.items():
            assert (
                key in ends
                or abs(sample_line_points(line) - shape.position).min() > shape.size.imag / 2
            )
    for line in (line for line in relations.values() if line.dashed):
        assert line.label
        assert not any(
            is_within_label(sample_line_points(other), line) for other in relations.values()
        )
        others = [
            other.label_position
            for other in relations.values()
            if other.label and other is not line
        ]
        assert not is_within_label(np.array(others), line)


def test_size_and_width_are_linear_in_occurrences():
    characters = [
        build_character("Ann", 900),
        build_character("Bea", 500),
        build_character("Cat", 100),
    ]
    relations = [
        build_relation("Ann", "Bea", 50),
        build_relation("Ann", "Cat", 20),
        build_relation("Bea", "Cat", 10),
    ]
    _, shapes, lines = lay_out_page(build_summary(characters, relations))
    ann, bea, cat = (shapes[name].size.real for name in ("Ann", "Bea", "Cat"))
    assert ann - bea == pytest.approx(bea - cat) and ann > bea
    heavy, middle, light = (line.stroke_width for line in lines.values())
    assert heavy - middle == pytest.approx(3 * (middle - light)) and heavy > middle


def test_heaviest_edge_is_not_in_shortest_quartile():
    _, _, relations = lay_out_page(build_random_summary(30, 1))
    lengths = [abs(line.polylines[0][0] - line.polylines[-1][-1]) for line in relations.values()]
    assert lengths[0] > sorted(lengths)[len(lengths) // 4]


def test_each_colour_has_redundant_visual_cue():
    page, characters, relations = lay_out_page(build_family_summary())
    styles = {name: (characters[name].outline, characters[name].form) for name in characters}
    assert styles["Ivy"] == (symbols.BLUE, "circle")
    assert styles["Silas Crane"] == (symbols.RED, "square")
    assert styles["Wren"] == (symbols.GREY, "hexagon")
    badges = [m for m in page.marks if isinstance(m, Shape) and m.fill == symbols.RED]
    assert any(
        abs(m.position - characters["Silas Crane"].position) < characters["Silas Crane"].size.real
        for m in badges
    )
    assert len(relations["Ivy", "Silas Crane"].polylines[0]) > 5  # A zigzag.
    assert relations["Mr. Pell", "Mrs. Pell"].label == "married (−)"


def test_family_of_seven_is_connected_by_sparse_edges():
    _, _, relations = lay_out_page(build_family_summary())
    family = {ends: line for ends, line in relations.items() if line.dashed}
    assert len({name for ends in family for name in ends}) == 7
    assert len(family) <= 12  # Of 21.
    assert all(
        (line.arrow_tip is not None) == (line.label in ("father", "mother"))
        for line in family.values()
    )


def test_top_and_min_weight_are_applied_exactly():
    _, characters, relations = lay_out_page(build_family_summary(), top=4, min_weight=20)
    assert list(characters) == ["Ivy", "Nora", "Owen", "Silas Crane"]
    assert len(relations) == 4
    assert list(lay_out_page(build_family_summary(), min_weight=21)[2]) == [("Ivy", "Silas Crane")]


def test_large_top_increases_page_size():
    page, characters, _ = lay_out_page(build_random_summary(60), top=45)
    assert len(characters) == 45 and page.size.real > A4.real


@pytest.mark.parametrize("invalid_options", [{"top": 0}, {"min_weight": -1}, {"view": "tree"}])
def test_invalid_options_raise_usage_error(invalid_options):
    with pytest.raises(UsageError):
        PictureOptions(**invalid_options)


def test_core_view_excludes_peripheral_characters():
    _, characters, _ = lay_out_page(build_family_summary(), view="core")
    assert len(characters) == 7 and "Silas Crane" not in characters


def test_legend_lists_only_symbols_in_use():
    plain = list_strings(lay_out_page(build_summary([build_character("Ann")]))[0])
    marked = list_strings(
        lay_out_page(build_summary([build_character("Ann", narrator=True, newcomer=True)]))[0]
    )
    assert "A. Writer · 1 character" in plain
    assert {"narrator", "new in this book"} <= set(marked) - set(plain)


def test_notes_list_only_aliases_not_implied_by_name():
    aliases = {"Ivy": 50, "Miss Pell": 20, "Pip": 9, "Miss Pip": 3, "Ivvy": 1}
    assert "also Pip" in list_strings(
        lay_out_page(build_summary([build_character("Ivy Pell", aliases=aliases)]))[0]
    )


def test_empty_character_list_shows_notice():
    assert "No characters were found in this text." in list_strings(
        lay_out_page(build_summary([]))[0]
    )


def test_node_positions_are_anchored_to_previous_volume():
    first, second = build_random_summary(16, seed=1), build_random_summary(16, seed=2, first=5)
    before = lay_out_page(first)[1]

    def compute_mean_displacement(after):
        return np.mean(
            [
                abs(after[key].position - before[key].position)
                for key in before.keys() & after.keys()
            ]
        )

    assert compute_mean_displacement(
        lay_out_page(second, [first])[1]
    ) < 0.4 * compute_mean_displacement(lay_out_page(second)[1])
