import pytest

import novel2graph

WIFE = """\
Ivy walked to the mill with her husband, and she carried the lamp.

"It is late," said Ivy.

"So it is," said Owen."""
DAUGHTER = """\
Little Ivy ran to her father, and she showed him the shell.

"Look at it," said Ivy.

"It is a fine one," said Owen."""
MOTHER = "Ivy ran to her father, and she showed him the letter."


def summarise_scenes(*scenes, **options):
    text = "\n\n".join(paragraph for scene in scenes for paragraph in [scene] * 20)
    return novel2graph.summarise(text=text, **options)


def count_names(result):
    return {c.name: sum(c.aliases.values()) for c in result.characters if "Ivy" in c.name}


def test_wife_and_her_namesake_daughter_are_two_characters():
    result = summarise_scenes(WIFE, DAUGHTER)
    assert count_names(result) == {"Ivy": 40, "Young Ivy": 40}
    speakers = [quote.speaker for quote in result.quotes if quote.speaker != "owen"]
    assert speakers == ["ivy"] * 20 + ["young-ivy"] * 20


@pytest.mark.parametrize("scenes", [(DAUGHTER, WIFE), (WIFE, MOTHER)])
def test_one_life_stays_one_character(scenes):
    assert list(count_names(summarise_scenes(*scenes))) == ["Ivy"]


@pytest.mark.filterwarnings("error")
def test_cast_file_undoes_the_split(tmp_path):
    (tmp_path / "cast.toml").write_text('[[character]]\nname = "Ivy"\nmerge = ["Young Ivy"]\n')
    result = summarise_scenes(WIFE, DAUGHTER, cast=tmp_path / "cast.toml")
    assert count_names(result) == {"Ivy": 80}
