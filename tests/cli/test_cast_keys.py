"""Descriptions, tie visibility, namesakes, evidence, layering and the corrections in a result."""

from pathlib import Path

import pytest
from cli.sample_books import HARBOUR
from cli.test_corrections import summarise_with_tables, write_cast_file

from novel2graph import load, summarise
from novel2graph.corrections.parsing import parse_tables, parse_toml, read_corrections
from novel2graph.corrections.records import CharacterFix, Corrections, layer_corrections
from novel2graph.corrections.writing import format_toml
from novel2graph.model import Evidence, Span

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

REVIEWED = '; reviewer = "model"'
TABLES = [
    'name = "Young Owen"; split-from = "Owen"; chapters = [3, 9]; description = "a \\"boy\\""',
    'name = "Ivy"; rename = "Miss Pell"; sentiment = "neutral"; passages = [[11, 51]]',
    'name = "Mr. Crane"; merge = "Stranger Tom"; hide = true; revealed-in = 2',
    'name = "the cook"; add = true; hide = true',
    'between = ["Miss Pell", "Jasper"]; kinds = []; show = true' + REVIEWED,
]


def test_toml_round_trip():
    corrections = read_corrections(Path(write_cast_file(*TABLES)))
    assert parse_toml(format_toml(corrections)) == corrections


def test_stored_corrections_reproduce_result_without_hidden_names():
    result = summarise_with_tables(*TABLES)
    (path,) = result.save("result.json")
    toml = format_toml(parse_tables(load(path).corrections))
    assert not any(name in toml for name in ("Crane", "Tom", "cook"))
    Path("saved.toml").write_text(toml)
    assert summarise("harbour.txt", cast="saved.toml") == result


def test_partial_result_stores_only_what_was_read():
    result = summarise_with_tables(
        'name = "Jasper"; merge = "Owen"; gender = "male"; book = ["harbour", "Sequel"]',
        'name = "Ivy"; description = "Jasper\'s daughter"',
        f'name = "Ivy"; sentiment = -1; passages = [[{len(HARBOUR) - 20}, {len(HARBOUR) - 5}]]',
        TABLES[0],
        up_to=2,
    )
    expected = {"name": "Owen", "gender": "male", "book": ["harbour"]}
    assert result.corrections == {"character": (expected,)}
    assert "Jasper" not in str(result.to_dict())


def test_chapter_range_splits_namesake():
    result = summarise_with_tables(TABLES[0])
    young, old = result.character("Young Owen"), result.character("Owen Finch")
    assert young.presence[:2] == (0, 0) and young.aliases == {"Owen": 2}
    assert old.presence[2] == 0 and young.description == 'a "boy"'


def test_passages_become_evidence():
    result = summarise_with_tables(
        TABLES[1], 'between = ["Ivy", "Owen"]; kinds = "cousin"; passages = [[11, 51]]'
    )
    expected = Evidence(1.0, (Span(11, 51),))
    assert result.character("Ivy").evidence["sentiment"] == expected
    assert result.relation("Ivy", "Owen").evidence["cousin"] == expected


def test_relation_is_hidden_or_pinned():
    result = summarise_with_tables(
        'between = ["Ivy", "Owen"]; hide = true',
        'between = ["Jasper", "Mr. Crane"]; kinds = "friend"',
        'between = ["Ivy", "Mr. Crane"]; kinds = "friend"' + REVIEWED,
    )
    assert result.relation("Ivy", "Owen") is None
    assert result.relation("Jasper", "Mr. Crane").pinned
    assert not result.relation("Ivy", "Mr. Crane").pinned


@pytest.mark.parametrize(
    "user_table",
    [
        'name = "Jasper Quill"; distinct = "Mr. Crane"',
        'between = ["Jasper", "Mr Crane"]; show = true',
    ],
)
def test_user_outranks_reviewer(user_table):
    result = summarise_with_tables(
        user_table,
        'name = "Owen Finch"; sentiment = 1',
        'between = ["Ivy", "Owen"]; kinds = "sibling"',
        'name = "Mr. Crane"; merge = "Jasper"' + REVIEWED,
        'name = "Owen"; sentiment = -1; hide = true' + REVIEWED,
        'between = ["Owen", "Ivy"]; kinds = "spouse"' + REVIEWED,
    )
    assert result.character("Jasper").id != result.character("Mr. Crane").id
    assert result.character("Owen").sentiment == 1
    assert result.relation("Ivy", "Owen").kinds == ("sibling",)


def test_layers_put_user_last():
    user, reviewed = CharacterFix("Ivy", hide=False), CharacterFix("Ivy", hide=True, reviewer="m")
    layered = layer_corrections(Corrections((user,)), Corrections((reviewed, user)))
    assert layered.characters == (reviewed, user)


@pytest.mark.parametrize(
    ("table", "expected_message"),
    [
        ('name = "A"; split-from = "B"', "both split-from"),
        ('name = "A"; split-from = "a"; chapters = 2', "a name of their own"),
        ('name = "A"; split-from = "B"; chapters = [5, 2]', "first and last"),
        ('name = "A"; passages = [1, 2]', "start and end"),
        ('name = "A"; description = 3', "not text"),
        ('between = ["A", "B"]; hide = true; show = true', "Remove one"),
    ],
)
def test_invalid_value_is_rejected(table, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        parse_toml(Path(write_cast_file(table)).read_text())


@pytest.mark.parametrize(
    ("table", "name", "expected"),
    [
        ('name = "Owen"; split = "Jasper"', "Jasper", {"Jasper"}),
        ('name = "Twin"; split-from = "Owen"; chapters = [3, 3]', "Twin", {"Jasper", "Owen"}),
    ],
)
def test_split_after_merge_takes_merged_mentions(table, name, expected):
    result = summarise_with_tables('name = "Owen"; merge = "Jasper Quill"', table)
    assert result.character(name).id != result.character("Owen Finch").id
    assert expected <= result.character(name).aliases.keys()
