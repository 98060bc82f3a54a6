import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from network.sample_summaries import build_summary

from novel2graph.errors import BookError
from novel2graph.network import story_graph, to_networkx
from novel2graph.network.analysis import analyse_summary
from novel2graph.network.gexf import read_gexf
from novel2graph.output.exports import export_network, write_gexf
from novel2graph.output.spreadsheet import to_csv

NAMES = ["Unit:7", "<Emma>", "R&D", "=Sum", "林黛玉\\"]
PLAIN_SUMMARY = build_summary("a-b:2 b-c", "a-b c-d:4", "", "a-b:5 d-e", title='"Q" & <A>')
SPECIAL_NAMES_SUMMARY = replace(
    PLAIN_SUMMARY,
    characters=tuple(
        replace(
            c, name=name, aliases={name: 1, "x y": 2}, sentiment=sentiment, narrator=not sentiment
        )
        for c, name, sentiment in zip(
            PLAIN_SUMMARY.characters, NAMES, [0.5, None, -1, 0, 0.25], strict=True
        )
    ),
    relations=(
        replace(
            PLAIN_SUMMARY.relations[0], source="b", target="a", kinds=("parent",), sentiment=-0.5
        ),
        *PLAIN_SUMMARY.relations[1:],
    ),
)
# From GEXF 1.2's schema: each element's children in order, its required and its other attributes.
TIME = "start end startopen endopen"
SCHEMA = {
    "gexf": ("meta graph", "version", "variant"),
    "meta": ("creator keywords description", "", "lastmodifieddate"),
    "creator": ("", "", ""),
    "keywords": ("", "", ""),
    "description": ("", "", ""),
    "color": ("", "r g b", "a"),
    "position": ("", "x y z", ""),
    "size": ("", "value", ""),
    "graph": ("attributes nodes edges", "", f"defaultedgetype idtype mode timeformat {TIME}"),
    "attributes": ("attribute", "class", f"mode {TIME}"),
    "attribute": ("default options", "id title type", ""),
    "nodes": ("node", "", "count"),
    "node": ("attvalues spells color position size", "id", f"label pid {TIME}"),
    "edges": ("edge", "", "count"),
    "edge": ("attvalues spells", "id source target", f"label type weight {TIME}"),
    "attvalues": ("attvalue", "", ""),
    "attvalue": ("", "for value", TIME),
    "spells": ("spell", "", ""),
    "spell": ("", "", TIME),
}
TYPES = {"long": int, "double": float, "string": str, "boolean": ["true", "false"].index}


def check_gexf(data):
    root = ElementTree.fromstring(data)
    for element in root.iter():
        namespace, element.tag = element.tag.split("}")
        module = "/viz" if element.tag in ("color", "position", "size") else ""
        assert namespace == "{http://www.gexf.net/1.2draft" + module
    for element in root.iter():
        children, required, optional = (words.split() for words in SCHEMA[element.tag])
        order = [children.index(child.tag) for child in element]
        assert order == sorted(order)
        assert set(required) <= set(element.attrib) <= {*required, *optional}
        assert len(element) or element.tag != "spells"
    graph = root.find("graph")
    assert graph.get("timeformat") == {"static": None, "dynamic": "integer"}[graph.get("mode")]
    for kind in ("node", "edge"):
        declared = {
            attribute.get("id"): (attribute.get("type"), group.get("mode"))
            for group in graph.findall(f"attributes[@class='{kind}']")
            for attribute in group
        }
        assert len({e.get("id") for e in graph.iter(kind)}) == len(list(graph.iter(kind)))
        for value in graph.findall(f"*/{kind}/attvalues/attvalue"):
            type_name, mode = declared[value.get("for")]
            TYPES[type_name](value.get("value"))
            assert ("start" in value.attrib) == (mode == "dynamic")
    active_times = {node.get("id"): get_active_times(node) for node in graph.iter("node")}
    for edge in graph.iter("edge"):
        assert (
            get_active_times(edge)
            <= active_times[edge.get("source")] & active_times[edge.get("target")]
        )


def get_active_times(element):
    return {
        t for s in element.iter("spell") for t in range(int(s.get("start")), int(s.get("end")) + 1)
    }


def get_graph_contents(graph, excluded=("id",)):
    edges = {
        frozenset((a, b)): {name: value for name, value in data.items() if name not in excluded}
        for a, b, data in graph.edges(data=True)
    }
    return dict(graph.nodes(data=True)), edges


@pytest.mark.parametrize(
    "summary", [SPECIAL_NAMES_SUMMARY, build_summary(), build_summary("", isolates="a")]
)
def test_gexf_matches_schema_and_has_no_date(summary):
    for data in (*export_network(summary, "gexf").values(), write_gexf(story_graph(summary))):
        check_gexf(data)
        assert b"date" not in data


def test_unmentioned_node_is_active_whenever_its_edges_are():
    silent = tuple(replace(c, presence=(c.mentions, 0, 0, 0)) for c in PLAIN_SUMMARY.characters)
    check_gexf(export_network(replace(PLAIN_SUMMARY, characters=silent), "gexf")[".dynamic.gexf"])


@pytest.mark.parametrize(("format", "read"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_export_round_trips_through_networkx(format, read):
    graph = read(io.BytesIO(export_network(SPECIAL_NAMES_SUMMARY, format)[f".{format}"]))
    for _, attributes in graph.nodes(data=True):
        assert bool(attributes.pop("viz", None)) == (format == "gexf")
    assert get_graph_contents(graph) == get_graph_contents(to_networkx(SPECIAL_NAMES_SUMMARY))
    assert [name for _, name in graph.nodes(data="label")] == NAMES
    assert graph.edges["a", "b"]["senior"] == "b"


def test_networkx_reads_dynamic_attributes():
    edge = nx.read_gexf(
        io.BytesIO(export_network(SPECIAL_NAMES_SUMMARY, "gexf")[".dynamic.gexf"])
    ).edges["a", "b"]
    assert edge["spells"] == [(1, 2), (4, 4)]
    assert edge["chapter_weight"] == [(2, 1, 1), (1, 2, 2), (5, 4, 4)]
    assert edge["weight"] == 8


def test_dynamic_export_round_trip_preserves_analysis():
    restored = read_gexf(export_network(SPECIAL_NAMES_SUMMARY, "gexf")[".dynamic.gexf"], "stem")
    assert analyse_summary(restored) == analyse_summary(SPECIAL_NAMES_SUMMARY)
    assert restored.relations[0] == SPECIAL_NAMES_SUMMARY.relations[0]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=()), min_size=1, max_size=8))
def test_any_name_gives_well_formed_files(name):
    first = replace(PLAIN_SUMMARY.characters[0], name=name, aliases={name: 1})
    summary = replace(PLAIN_SUMMARY, title=name, characters=(first, *PLAIN_SUMMARY.characters[1:]))
    check_gexf(export_network(summary, "gexf")[".dynamic.gexf"])
    assert len(nx.read_graphml(io.BytesIO(export_network(summary, "graphml")[".graphml"]))) == 5
    assert len(parse_csv(export_network(summary, "csv")[".csv"])) == 5


def parse_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_lists_nodes_and_edges():
    files = export_network(SPECIAL_NAMES_SUMMARY, "csv")
    assert [row["label"] for row in parse_csv(files[".csv"])] == [*NAMES[:3], "'=Sum", NAMES[4]]
    assert (
        ",".join(parse_csv(files[".edges.csv"])[0].values()) == "b,a,Undirected,8.0,-0.5,parent,b"
    )


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\rx", "＝1"])
def test_text_never_starts_a_formula_and_numbers_stay_numbers(text):
    (row,) = parse_csv(to_csv(["text", "number"], [(text, -0.5)]))
    assert row["text"].startswith("'")
    assert row["number"] == "-0.5"


def test_csv_starts_with_byte_order_mark_for_excel():
    assert to_csv(["name"], [["林黛玉"]]) == b"\xef\xbb\xbf" + "name\r\n林黛玉\r\n".encode()


def test_text_is_never_missing_value_marker():
    table = to_csv(["id", "label"], [("nan", "Nan"), ("None", None), ("NA", "null")])
    expected = [["'nan", "Nan"], ["'None", ""], ["'NA", "'null"]]
    assert [list(row.values()) for row in parse_csv(table)] == expected


def test_formula_after_semicolon_is_escaped():
    assert parse_csv(to_csv(["text"], [["Ann;=1+1; Mary-Ann"]]))[0]["text"] == "Ann;'=1+1; Mary-Ann"


def build_gexf(edges, doctype="", label="Ann"):
    nodes = f'<node id="1" label="{label}"/><node id="2"/><node id="3"/>'
    graph = (
        f'<graph defaultedgetype="directed"><nodes>{nodes}</nodes><edges>{edges}</edges></graph>'
    )
    return f'{doctype}<gexf xmlns="http://gexf.net/1.3">{graph}</gexf>'.encode()


def test_directed_multigraph_becomes_simple_graph():
    edges = '<edge source="1" target="2" weight="2"/><edge source="2" target="1"/>'
    edges += '<edge source="3" target="3"/>'
    summary = read_gexf(build_gexf(edges), "stem")
    assert [(t.source, t.target, t.weight) for t in summary.relations] == [("1", "2", 3)]
    assert [(c.name, c.mentions) for c in summary.characters] == [("Ann", 3), ("2", 3), ("3", 0)]
    assert (summary.title, summary.chapters) == ("stem", ())


def test_dynamic_weights_are_summed():
    values = "".join(f'<attvalue for="weight" value="{n}" start="200{n}-01-01"/>' for n in (2, 3))
    edges = f'<edge source="1" target="2"><attvalues>{values}</attvalues></edge>'
    assert read_gexf(build_gexf(edges), "stem").relations[0].weight == 5


def test_negative_weight_is_hostile_edge_of_that_magnitude():
    edges = '<edge source="1" target="2" weight="-3"/><edge source="2" target="1" weight="1"/>'
    edges += '<edge source="2" target="3" weight="2"/><edge source="1" target="3" weight="NaN"/>'
    summary = read_gexf(build_gexf(edges), "stem")
    assert [(r.weight, r.sentiment) for r in summary.relations] == [(4, -1), (2, None), (1, None)]


def build_attributed_gexf(tag, *attributes, time=""):
    """Return a graph of one edge whose first `tag` element has the (title, value) `attributes`."""
    declarations = "".join(
        f'<attribute id="{index}" title="{title}" type="string"/>'
        for index, (title, _) in enumerate(attributes)
    )
    values = "".join(
        f'<attvalue for="{index}" value="{value}" {time}/>'
        for index, (_, value) in enumerate(attributes)
    )
    children = {"node": "", "edge": "", tag: f"<attvalues>{values}</attvalues>"}
    return (
        f'<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="{tag}">{declarations}'
        f'</attributes><nodes><node id="a">{children["node"]}</node><node id="b"/></nodes><edges>'
        f'<edge source="a" target="b">{children["edge"]}</edge></edges></graph></gexf>'
    ).encode()


@pytest.mark.parametrize("time", ["", 'start="2001-01-01"', 'timestamp="0"', 'end="1e9"'])
@pytest.mark.parametrize("value", ["often", "", "NaN", "[1, 2]"])
@pytest.mark.parametrize(
    ("tag", "title"),
    [
        ("node", "Mentions"),
        ("node", "chapter_mentions"),
        ("node", "Sentiment"),
        ("edge", "Weight"),
        ("edge", "chapter_weight"),
    ],
)
def test_text_attribute_with_reserved_title_is_ignored(tag, title, value, time):
    summary = read_gexf(build_attributed_gexf(tag, (title, value), time=time), "stem")
    assert summary == read_gexf(build_attributed_gexf(tag), "stem")


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ([("Mentions", "7")], 7),
        ([("Mentions", "-7")], 1),
        ([("mentions", "7"), ("Mentions", "often")], 7),
    ],
)
def test_mention_count_falls_back_to_weighted_degree(attributes, expected):
    summary = read_gexf(build_attributed_gexf("node", *attributes), "stem")
    assert summary.characters[0].mentions == expected


@pytest.mark.parametrize("encoding", ["GB18030", "Big5", "Shift_JIS", "UTF-16", "UTF-8"])
def test_declared_encoding_is_decoded(encoding):
    text = build_gexf("", f'<?xml version="1.0" encoding="{encoding}"?>', "林玉").decode()
    assert read_gexf(text.encode(encoding), "stem").characters[0].name == "林玉"


def test_entities_are_never_expanded(tmp_path):
    (private := tmp_path / "private.txt").write_text("words")
    for entity in ('"words"', f'SYSTEM "{private.as_uri()}"'):
        with pytest.raises(BookError, match="entities"):
            read_gexf(build_gexf("", f"<!DOCTYPE gexf [<!ENTITY e {entity}>]>", "&e;"), "stem")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no element"),
        (b"<html/>", "no <graph>"),
        (b'<?xml version="1.0" encoding="nonsense"?><gexf/>', "encoding"),
        (build_gexf('<edge source="1"/>'), "lacks 'target'"),
        (build_gexf('<edge source="1" target="9"/>'), "'9', which is no node"),
        (build_gexf('<edge source="1" target="2" weight="heavy"/>'), "not valid GEXF.*heavy"),
        (build_gexf('<edge source="1" target="2" weight="INF"/>'), "weight inf is beyond"),
    ],
)
def test_invalid_gexf_error_names_cause(data, cause):
    with pytest.raises(BookError, match=cause):
        read_gexf(data, "stem")
