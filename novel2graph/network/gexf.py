"""The GEXF reader, for files of any version and from any program."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, get_args
from xml.etree.ElementTree import Element, ParseError

from novel2graph.errors import BookError
from novel2graph.model import Chapter, Character, Episode, Gender, Kind, Relation, Summary
from novel2graph.network.graphs import LIST_SEPARATOR

MAX_CHAPTERS = 5_000
MAX_WEIGHT = 1e18
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_TIME_ATTRIBUTES = ("start", "timestamp", "startopen", "end", "endopen")


class _AttributeValues(NamedTuple):
    """The values of a node or an edge by lower-case title. `dynamic` ones are keyed by time."""

    static: dict[str, str]
    dynamic: Mapping[str, dict[str, str]]

    def get_by_chapter(self, title: str) -> dict[int, float]:
        """Return the numeric values of `title` by chapter index, where the time is a chapter."""
        return {
            chapter: number
            for time, text in self.dynamic.get(title, {}).items()
            if (chapter := _parse_chapter(time)) is not None
            and (number := _parse_number(text)) is not None
        }


def read_gexf(data: bytes, stem: str) -> Summary:
    """Return the graph in `data` with direction and self-loops dropped, and parallel edges summed.

    Time is kept where the file has `chapter_mentions` and `chapter_weight`, as our exports do. An
    attribute that shares a title with one of ours, but whose value does not fit, is ignored.
    """
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        # Expat cannot decode multi-byte encodings such as GB18030.
        encoding = _DECLARED_ENCODING.match(data)
        root = fromstring(data.decode(encoding[1].decode()) if encoding else data)
        return _parse_summary(root, stem)
    except DefusedXmlException as error:
        raise BookError(
            "it declares XML entities, which are never expanded. Remove its DOCTYPE."
        ) from error
    except (ParseError, ValueError, LookupError) as error:
        cause = f"an element lacks {error}" if isinstance(error, KeyError) else str(error)
        raise BookError(f"it is not valid GEXF: {cause}. Export it again.") from error


def _parse_summary(root: Element, stem: str) -> Summary:
    graph = root.find("{*}graph")
    if graph is None or root.tag.rpartition("}")[2] != "gexf":
        raise ValueError("it holds no <graph> in a <gexf>")
    nodes = {node.attrib["id"]: (node, values) for node, values in _iterate_elements(graph, "node")}
    edges_by_pair: defaultdict[frozenset[str], list[Relation]] = defaultdict(list)
    for edge, values in _iterate_elements(graph, "edge"):
        relation = _parse_relation(edge, values)
        for endpoint in (relation.source, relation.target):
            if endpoint not in nodes:
                raise ValueError(f"an edge ends at {endpoint!r}, which is no node")
        if relation.source != relation.target:
            edges_by_pair[frozenset((relation.source, relation.target))].append(relation)
    relations = sorted(map(_merge_parallel_edges, edges_by_pair.values()), key=lambda r: -r.weight)

    indices = [i for _, values in nodes.values() for i in values.get_by_chapter("chapter_mentions")]
    indices += (episode.chapter for relation in relations for episode in relation.episodes)
    chapter_count = max(*indices, _parse_chapter(graph.get("end")) or 0) + 1 if indices else 0
    strength: Counter[str] = Counter()
    for relation in relations:
        strength.update(dict.fromkeys((relation.source, relation.target), relation.weight))
    characters = [_parse_character(*nodes[id], strength[id], chapter_count) for id in nodes]
    is_own_export = root.findtext("{*}meta/{*}creator") == "novel2graph"
    title = root.findtext("{*}meta/{*}description") if is_own_export else None
    return Summary(
        title=title or graph.get("name") or stem,
        author=None,
        language="en",
        engines={},
        chapters=tuple(Chapter(f"Chapter {n}", 0, 0) for n in range(1, chapter_count + 1)),
        characters=tuple(sorted(characters, key=lambda character: -character.mentions)),
        relations=tuple(relations),
        entities=(),
        quotes=(),
    )


def _iterate_elements(graph: Element, tag: str) -> Iterator[tuple[Element, _AttributeValues]]:
    declared = graph.findall(f"{{*}}attributes[@class='{tag}']/{{*}}attribute")
    exact = {attribute.get("id"): attribute.get("title", "") for attribute in declared}
    taken = set(exact.values())  # Beside "mentions", a title such as "Mentions" keeps its case.
    titles = {id: title if title.lower() in taken else title.lower() for id, title in exact.items()}
    defaults = {titles[a.get("id")]: text for a in declared if (text := a.findtext("{*}default"))}
    for element in graph.iterfind(f".//{{*}}{tag}"):
        static = dict(defaults)
        dynamic: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for value in element.iterfind("{*}attvalues/{*}attvalue"):
            key = value.get("for") or value.attrib["id"]  # GEXF 1.0 calls it "id".
            title = titles.get(key) or key
            if time := next(filter(None, map(value.get, _TIME_ATTRIBUTES)), None):
                dynamic[title][time] = value.attrib["value"]
            else:
                static[title] = value.attrib["value"]
        yield element, _AttributeValues(static, dynamic)


def _parse_character(
    node: Element, values: _AttributeValues, strength: float, chapter_count: int
) -> Character:
    """Return the character of `node`. Mentions default to `strength`, its weighted degree."""
    presence = [0] * chapter_count
    for chapter, count in values.get_by_chapter("chapter_mentions").items():
        presence[chapter] = _parse_count(count, 0)
    gender: Any = values.static.get("gender", "").lower()
    return Character(
        id=node.attrib["id"],
        name=" ".join(node.get("label", "").split()) or node.attrib["id"].strip(),
        aliases=dict.fromkeys(_split_list(values.static.get("aliases", "")), 0),
        mentions=_parse_count(values.static.get("mentions"), min(strength, MAX_WEIGHT)),
        gender=gender if gender in get_args(Gender) else "unknown",
        sentiment=_parse_sentiment(values.static.get("sentiment")),
        narrator=values.static.get("narrator", "").lower() in ("true", "1"),
        presence=tuple(presence),
    )


def _parse_relation(edge: Element, values: _AttributeValues) -> Relation:
    """Return the relation of `edge`. A negative weight is a hostile relation of that magnitude."""
    source, target = edge.attrib["source"], edge.attrib["target"]
    if values.static.get("senior") == target:
        source, target = target, source
    sentiments = values.get_by_chapter("chapter_sentiment")
    episodes = tuple(
        Episode(chapter, _compute_magnitude(weight), _parse_sentiment(sentiments.get(chapter)))
        for chapter, weight in values.get_by_chapter("chapter_weight").items()
    )
    weights = _parse_weights(edge, values)
    sentiment = _parse_sentiment(values.static.get("sentiment"))
    kinds: list[Any] = _split_list(values.static.get("kinds", ""))
    return Relation(
        source,
        target,
        sum(map(_compute_magnitude, weights)),
        -1.0 if sentiment is None and sum(weights) < 0 else sentiment,
        tuple(kind for kind in kinds if kind in get_args(Kind)),
        episodes,
    )


def _parse_weights(edge: Element, values: _AttributeValues) -> list[float]:
    """Return the signed weights of `edge`: one, or in Gephi's dynamic graphs one for each time."""
    if "weight" in edge.attrib:
        float(edge.attrib["weight"])  # The schema requires a number here, but allows NaN.
    dynamic = values.dynamic.get("weight", {}).values()
    for texts in ([edge.get("weight")], dynamic, [values.static.get("weight")]):
        if weights := [weight for weight in map(_parse_number, texts) if weight is not None]:
            return weights
    return [1.0]


def _merge_parallel_edges(edges: list[Relation]) -> Relation:
    if len(edges) == 1:
        return edges[0]
    by_chapter: defaultdict[int, float] = defaultdict(float)
    for episode in (episode for edge in edges for episode in edge.episodes):
        by_chapter[episode.chapter] += episode.weight
    return replace(
        max(edges, key=lambda edge: edge.weight),
        weight=sum(edge.weight for edge in edges),
        episodes=tuple(Episode(*pair) for pair in sorted(by_chapter.items())),
    )


def _split_list(text: str) -> list[str]:
    return [item for item in text.split(LIST_SEPARATOR) if item]


def _parse_number(text: str | float | None) -> float | None:
    """Return `text` as a float, or None if it is missing, NaN or not numeric."""
    try:
        number = math.nan if text is None else float(text)
    except ValueError:
        return None
    return None if math.isnan(number) else number


def _parse_chapter(time: str | None) -> int | None:
    """Return the chapter index of `time`, or None if it is a date or out of range."""
    number = _parse_number(time)
    return int(number) - 1 if number is not None and 1 <= number <= MAX_CHAPTERS else None


def _parse_count(text: str | float | None, default: float) -> int:
    number = _parse_number(text)
    return round(number if number is not None and 0 <= number <= MAX_WEIGHT else default)


def _parse_sentiment(text: str | float | None) -> float | None:
    """Return `text` as a sentiment score, or None if it is a word or on another scale."""
    number = _parse_number(text)
    return number if number is not None and -1 <= number <= 1 else None


def _compute_magnitude(weight: float) -> float:
    if abs(weight) > MAX_WEIGHT:
        raise BookError(f"the edge weight {weight} is beyond {MAX_WEIGHT:g}. Rescale the weights.")
    return abs(weight)
