"""Short stories with a known cast, each of which stands for a kind of fault."""

from pathlib import Path

import pytest

from novel2graph import summarise

STORIES = Path(__file__).with_name("stories")


def list_aliases(name):
    return [set(character.aliases) for character in summarise(STORIES / f"{name}.txt").characters]


@pytest.mark.parametrize(
    ("name", "character_count", "one_person"),
    [
        ("japanese-honorifics", 4, {"Enomoto", "Enomoto-sensei"}),
        ("pinyin-pet-name", 4, {"Yue'er", "Lin Yue"}),
        ("quoted-nickname", 4, {"Owen", "Big Tack"}),
        ("rank-initials", 4, {"DI Finch", "Finch"}),
        ("everyone-as-person", 4, set()),
        ("base", 5, {"Martin", "Martin Thorne"}),
    ],
)
def test_story_has_one_character_for_each_person(name, character_count, one_person):
    aliases = list_aliases(name)
    assert len(aliases) == character_count
    assert any(one_person <= own for own in aliases)


def test_namesakes_in_the_stories_of_a_collection_are_different_people():
    alices = [aliases for aliases in list_aliases("collection") if "Alice" in aliases]
    full_names = sorted(name for own in alices for name in own if name.startswith("Alice "))
    assert len(alices) == 3
    assert full_names == ["Alice Gale", "Alice Thorne", "Alice Webb"]
