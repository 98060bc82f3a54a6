"""DOCX formatting properties, style inheritance and automatic numbering."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from novel2graph.readers.formats.archive import Archive

type Properties = dict[str, str]

_PROPERTY_PATHS = {
    "outline_level": "pPr/outlineLvl",
    "list_id": "pPr/numPr/numId",
    "list_level": "pPr/numPr/ilvl",
    "vanish": "rPr/vanish",
    "b": "rPr/b",
}
_MAX_INHERITANCE_DEPTH = 50  # Also ends a `basedOn` cycle.
_ROMAN_DIGITS = (
    ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"),
    ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"),
)


def get_value(element: Element, path: str, default: str = "") -> str:
    """Return the `val` attribute at `path`: "1" if it is omitted, `default` if the element is."""
    child: Element | None = element
    for tag in path.split("/"):  # `find` is several times faster with a tag than with a path.
        child = None if child is None else child.find(tag)
    return default if child is None else child.get("val", "1")


def is_enabled(value: str | None) -> bool:
    return value in ("1", "true", "on")


def read_properties(element: Element) -> Properties:
    """Return the properties that the style or paragraph `element` sets directly."""
    values = {name: get_value(element, path) for name, path in _PROPERTY_PATHS.items()}
    return {name: value for name, value in values.items() if value}


def read_styles(archive: Archive) -> dict[str, Properties]:
    """Return the name and the inherited properties of each style in `archive`, by id."""
    own_properties, parent_ids = {}, {}
    for style in archive.parse_optional_xml("word/styles.xml").iter("style"):
        # Built-in styles keep their English names in every localisation of Word.
        style_id, name = style.get("styleId", ""), get_value(style, "name").lower()
        own_properties[style_id] = read_properties(style) | {"name": name}
        parent_ids[style_id] = get_value(style, "basedOn")
        if heading := re.fullmatch(r"heading ([1-9])", name):
            own_properties[style_id]["outline_level"] = str(int(heading[1]) - 1)
    styles: dict[str, Properties] = {}
    for style_id in own_properties:
        ancestor_id, styles[style_id] = style_id, {}
        for _ in range(_MAX_INHERITANCE_DEPTH):
            styles[style_id] = own_properties.get(ancestor_id, {}) | styles[style_id]
            ancestor_id = parent_ids.get(ancestor_id, "")
    return styles


class Numbering:
    """The counters of a document's automatically numbered paragraphs."""

    def __init__(self, archive: Archive) -> None:
        root = archive.parse_optional_xml("word/numbering.xml")
        definitions = {
            definition.get("abstractNumId"): definition.findall("lvl")
            for definition in root.iter("abstractNum")
        }
        self._levels: dict[tuple[str, int], Element] = {}
        self._definition_ids: dict[str, str] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        # Lists with the same definition share their counters.
        self._counters: dict[str, dict[int, int]] = defaultdict(dict)
        for instance in root.iter("num"):
            list_id = instance.get("numId", "")
            definition_id = self._definition_ids[list_id] = get_value(instance, "abstractNumId")
            for level in [*definitions.get(definition_id, [])[:9], *instance.iter("lvl")]:
                self._levels[list_id, _parse_integer(level.get("ilvl", ""))] = level
            for override in instance.iterfind("lvlOverride[startOverride]"):
                key = list_id, _parse_integer(override.get("ilvl", ""))
                self._restarts[key] = _parse_integer(get_value(override, "startOverride"))

    def generate_label(self, properties: Properties, is_heading: bool) -> str:
        """Advance the counter of `properties` and return its label, such as "Chapter 4", or ""."""
        list_id = properties.get("list_id", "0")
        depth = min(8, _parse_integer(properties.get("list_level", "")))
        if list_id == "0" or not (is_heading or (list_id, depth) in self._levels):
            return ""
        levels = [self._levels.get((list_id, index), Element("lvl")) for index in range(9)]
        counters = self._counters[self._definition_ids.get(list_id, "")]
        starts = [_parse_integer(get_value(level, "start", "1")) for level in levels]
        next_number = counters[depth] + 1 if depth in counters else starts[depth]
        counters[depth] = self._restarts.pop((list_id, depth), next_number)
        for index in range(depth + 1, 9):
            if get_value(levels[index], "lvlRestart") != "0":
                counters.pop(index, None)
        if get_value(levels[depth], "numFmt") == "bullet":
            return ""

        def format_placeholder(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            number = counters.get(index, starts[index])
            return _format_number(number, get_value(levels[index], "numFmt"))

        template = get_value(levels[depth], "lvlText", f"%{depth + 1}")
        return re.sub("%([1-9])", format_placeholder, template[:100])


def _parse_integer(value: str) -> int:
    return int(value) if re.fullmatch("[0-9]{1,6}", value) else 0


def _format_number(number: int, number_format: str) -> str:
    """Return `number` in a Roman or alphabetic `number_format`, and in digits for any other."""
    if number_format.endswith("Roman") and 0 < number < 400:
        units, tens = _ROMAN_DIGITS
        label = "C" * (number // 100) + tens[number // 10 % 10] + units[number % 10]
    elif number_format.endswith("Letter") and 0 < number <= 26:
        label = chr(ord("A") + number - 1)
    else:
        label = "" if number_format == "none" else str(number)
    return label.lower() if number_format.startswith("lower") else label
