import pytest

from novel2graph.lookup import build_search_keys, rank_matches
from novel2graph.model import Character, Relation, Summary


def build_keys(language, aliases_by_id, relations=()):
    characters = tuple(
        Character(id_, aliases[0], dict.fromkeys(aliases, 1), len(aliases))
        for id_, aliases in aliases_by_id.items()
    )
    return build_search_keys(Summary("T", None, language, {}, (), characters, relations, (), ()))


@pytest.mark.parametrize(
    ("query", "expected_ids"),
    [
        ("Crane", ["2", "1"]),
        ("Mr.Crane", ["1"]),
        ("  MRS CRANE ", ["2"]),
        ("Kitty Pell", ["3"]),
        ("Pell", ["4"]),
        ("Mr. Pell", ["4"]),
        ("Mr Silas Crane", ["1"]),
        ("zoe", ["5"]),
        ("O’Hara", ["5"]),
        ("Kit", ["3"]),
        ("Kitty Crane", []),
        ("...", []),
    ],
)
def test_english_query_finds_every_match(query, expected_ids):
    aliases = {
        "1": ["Mr. Crane", "Silas"],
        "2": ["Mrs. Crane", "Crane"],
        "3": ["Kitty"],
        "4": ["Mr. Owen Pell"],
        "5": ["Zoë O'Hara"],
    }
    keys = build_keys("en", aliases, (Relation("4", "3", 1, kinds=("parent",)),))
    assert list(rank_matches(query, keys)) == expected_ids


@pytest.mark.parametrize("name", ["张凤兰", "張鳳蘭"])
@pytest.mark.parametrize("query", ["张凤兰", "張鳳蘭", "凤兰", "鳳蘭", "張"])
def test_chinese_query_matches_either_script(name, query):
    assert list(rank_matches(query, build_keys("zh", {"1": [name], "2": ["周大川"]}))) == ["1"]
