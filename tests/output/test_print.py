"""Paper sizes, greyscale, the guide, and what the picture always shows."""

import io
import re
from dataclasses import replace
from itertools import combinations

import networkx as nx
import pypdfium2
import pytest
from output.samples import build_character, build_random_summary, build_relation, build_summary

from novel2graph.errors import UsageError
from novel2graph.model import Chapter, Cutoff, Entity, SkippedRange
from novel2graph.output.drawing.sociogram import lay_out_sociogram
from novel2graph.output.excerpts import cite_position
from novel2graph.output.exports import export_network
from novel2graph.output.options import PictureOptions
from novel2graph.output.pictures import draw_series, draw_summary
from novel2graph.series.overview import combine_volumes

TEXT = "It was _Mr. Pell_ who rowed. Then came Zoe Abbot--late. Nobody saw Ivy Pell."
NAMES = ["Ivy Pell", "Mr. Pell", "Zoe Abbot"]
BOOK = replace(
    build_summary(
        [
            build_character("Ivy Pell", 30, sentiment=0.8, aliases={"Ivy Pell": 9, "Vee": 5}),
            build_character("Mr. Pell", 20, "male", -0.8),
            build_character("Zoe Abbot", 10),
        ],
        [
            build_relation("Mr. Pell", "Ivy Pell", 9, -0.5, "parent"),
            build_relation("Ivy Pell", "Zoe Abbot", 5, 0.5),
        ],
    ),
    title="Ferry",
    text=TEXT,
    chapters=(Chapter("I. The Oar", 0, 29), Chapter("Book Two, Chapter 1: Late", 29, len(TEXT))),
    entities=tuple(
        Entity(*match.span(), "PER", match[0]) for match in re.finditer("|".join(NAMES), TEXT)
    ),
)


def read_pages(pdf):
    """Return the size and the text of each page of `pdf`."""
    return [
        (page.get_size(), " ".join(page.get_textpage().get_text_range().split()))
        for page in pypdfium2.PdfDocument(pdf)
    ]


@pytest.mark.parametrize(
    ("page_size", "expected"), [("a4", (595, 842)), ("letter", (612, 792)), ("a3", (842, 1191))]
)
def test_every_page_has_the_paper_size(page_size, expected):
    options = PictureOptions(view="guide", page_size=page_size)
    pages = read_pages(draw_summary(BOOK, "pdf", options))
    assert {tuple(sorted(size)) for size, _ in pages} == {expected}
    svg = draw_summary(BOOK, "svg", options).decode()
    assert 'width="{}pt" height="{}pt"'.format(*expected) in svg


def test_large_cast_is_scaled_to_the_paper():
    options = PictureOptions(top=30, page_size="letter")
    ((size, text),) = read_pages(draw_summary(build_random_summary(30), "pdf", options))
    assert size == (612, 792) and "30 characters" in text


def test_unknown_page_size_is_refused():
    with pytest.raises(UsageError, match="a4, letter, a3"):
        PictureOptions(page_size="legal")


def test_greyscale_has_no_colour_and_signs_warm_ties():
    svg = draw_summary(BOOK, "svg", PictureOptions(greyscale=True)).decode()
    colours = set(re.findall(r'"#(\w{6})"', svg))
    assert len(colours) > 3 and all(colour == colour[:2] * 3 for colour in colours)
    assert ">(+)<" in svg and "father (−)" in svg


def test_guide_has_picture_trees_and_sorted_index():
    partial = replace(BOOK, up_to=Cutoff(percent=40))
    texts = [t for _, t in read_pages(draw_summary(partial, "pdf", PictureOptions(view="guide")))]
    assert all("Up to 40%" in text for text in texts)
    picture, trees, index = texts
    assert "1 of 3" in picture and "family tree" in trees
    expected = [
        "Abbot, Zoe",
        "First named: Book Two, Chapter 1 Then came Zoe Abbot—late.",
        "Pell, Ivy also Vee Daughter of Mr. Pell",
        "Pell, Mr.",
        "First named: Chapter I It was Mr. Pell who rowed.",
        "Vee see Pell, Ivy",
    ]
    assert re.search(".*".join(map(re.escape, expected)), index)


def test_series_guide_cites_the_first_book():
    volumes = [replace(BOOK, entities=BOOK.entities[:1]), replace(BOOK, title="Tide")]
    pdf = draw_series(volumes, combine_volumes(volumes), "pdf", PictureOptions(view="guide"))
    index = read_pages(pdf)[-1][1]
    assert "Ferry, Chapter I It was" in index and "Tide, Book Two, Chapter 1 Then" in index


def test_chinese_index_is_sorted_by_pinyin():
    characters = [build_character(name) for name in ("周大川", "林小梅", "阿Q", "陳平")]
    summary = replace(build_summary(characters, []), language="zh")
    index = read_pages(draw_summary(summary, "pdf", PictureOptions(view="guide")))[-1][1]
    assert re.search("阿.*陳平.*林小梅.*周大川", index)


def test_synthetic_part_is_cited_by_percentage():
    parts = replace(BOOK, chapters=(Chapter("Part 1", 0, 50), Chapter("Part 2", 50, 100)))
    assert cite_position(parts, 60, "en") == "the passage at 60%"
    printed = replace(parts, skipped=(SkippedRange(0, 6, "heading"),))
    assert cite_position(printed, 60, "en") == "Part 2"


def test_lead_and_pinned_relations_are_drawn():
    names = [f"P{n}" for n in range(25)]
    relations = [build_relation(a, b, 50) for a, b in combinations(names[:9], 2)][1:]
    relations += [build_relation("P0", "P1", 0.1), build_relation("P3", "P24", 0, pinned=True)]
    summary = build_summary([build_character(n, 100 - i) for i, n in enumerate(names)], relations)
    drawn = lay_out_sociogram(summary, PictureOptions()).relations
    assert set(map(id, relations[-2:])) <= set(map(id, drawn))
    assert relations[-1] in lay_out_sociogram(summary, PictureOptions(min_weight=99)).relations


@pytest.mark.parametrize("seed", range(3))
def test_family_is_placed_together(seed):
    summary = build_random_summary(20, seed)
    family = [character.id for character in summary.characters[3::5]]
    relations = [
        replace(r, kinds=()) for r in summary.relations if not {r.source, r.target} <= set(family)
    ]
    relations += [build_relation(a, b, 0, kind="sibling") for a, b in combinations(family, 2)]
    nodes = lay_out_sociogram(replace(summary, relations=tuple(relations)), PictureOptions()).nodes

    def compute_mean_distance(ids):
        distances = [abs(nodes[a].position - nodes[b].position) for a, b in combinations(ids, 2)]
        return sum(distances) / len(distances)

    assert compute_mean_distance(family) < 0.7 * compute_mean_distance(nodes)


def test_gexf_has_the_layout_of_the_page():
    summary = build_random_summary(30)
    graph = nx.read_gexf(io.BytesIO(export_network(summary, "gexf")[".gexf"]))
    positions = {
        id_: complex(viz["position"]["x"], -viz["position"]["y"])
        for id_, viz in graph.nodes(data="viz")
    }
    page = lay_out_sociogram(summary, PictureOptions())
    for id_, node in page.nodes.items():
        assert abs(positions[id_] + page.size / 2 - node.position) < 0.1
    assert min(abs(a - b) for a, b in combinations(positions.values(), 2)) > 16
