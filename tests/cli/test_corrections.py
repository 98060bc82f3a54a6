import tomllib
from pathlib import Path

import pytest
from cli.sample_books import ONE, SEQUEL, TWO, replace_names

from novel2graph import summarise, summarise_all
from novel2graph.corrections.parsing import read_corrections
from novel2graph.corrections.records import CharacterFix

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def write_cast_file(*tables):
    """Write `tables` to cast.toml and return its name. "; " in a table stands for a line break."""
    kinds = ("relation" if table.startswith("between") else "character" for table in tables)
    text = "".join(f"[[{kind}]]\n{table}\n" for kind, table in zip(kinds, tables, strict=True))
    Path("cast.toml").write_text(text.replace("; ", "\n"), encoding="utf-8")
    return "cast.toml"


def summarise_with_tables(*tables, **options):
    return summarise("harbour.txt", cast=write_cast_file(*tables), **options)


def find_speaker(result, phrase):
    return next(q.speaker for q in result.quotes if phrase in result.text[q.start : q.end])


def test_merge_updates_speakers_and_relations():
    uncorrected, merged = (
        summarise_with_tables(),
        summarise_with_tables('name = "Mr Crane"; merge = ["jasper"]'),
    )
    crane = merged.character("Jasper Quill")
    assert crane.aliases == {
        **uncorrected.character("Mr. Crane").aliases,
        **uncorrected.character("Jasper").aliases,
    }
    assert find_speaker(merged, "Never") == crane.id == uncorrected.character("Mr. Crane").id
    assert len(merged.characters) == len(uncorrected.characters) - 1
    assert (
        merged.relation("Ivy", "Mr. Crane").weight > uncorrected.relation("Ivy", "Mr. Crane").weight
    )


def test_split_creates_character():
    result = summarise_with_tables('name = "Owen"; split = "Owen Finch"')
    assert result.character("Owen Finch").aliases == {"Owen Finch": 1}
    assert result.character("Owen").name == "Owen"
    assert find_speaker(result, "Good morning, Ivy") == result.character("Owen Finch").id


def test_aliases_reassigns_only_that_alias():
    result = summarise_with_tables('name = "Ivy"; aliases = ["Jasper Quill"]')
    assert result.character("Ivy").aliases["Jasper Quill"] == 2
    assert list(result.character("Jasper").aliases) == [result.character("Jasper").name]


def test_add_creates_undetected_character():
    result = summarise_with_tables(
        'name = "the cook"; add = true; gender = "female"; rename = "The Cook"'
    )
    cook = result.character("The Cook")
    assert (sum(cook.aliases.values()), cook.gender) == (2, "female")
    spans = [result.text[e.start : e.end] for e in result.entities if e.character == cook.id]
    assert spans == ["The cook", "the cook"]


def test_hide_removes_character_from_result():
    result = summarise_with_tables('name = "Owen"; hide = true')
    assert "owen" not in str(result.to_dict()).lower()
    assert find_speaker(result, "Out there") is None


def test_labels_are_set_with_full_confidence():
    result = summarise_with_tables(
        'name = "Owen"; rename = "The Porter"; gender = "unknown"; sentiment = "negative"',
        'name = "Ivy"; narrator = true; sentiment = 0.25',
        'between = ["Mr. Crane", "The Porter"]; kinds = "guardian"; sentiment = -0.5',
        'between = ["Ivy", "Jasper"]; kinds = []',
    )
    owen, relation = result.character("Owen"), result.relation("Owen", "Mr. Crane")
    assert (owen.name, owen.gender, owen.sentiment) == ("The Porter", "unknown", -0.8)
    assert owen.evidence["sentiment"].confidence == 1
    assert [(c.name, c.sentiment) for c in result.characters if c.narrator] == [("Ivy Pell", 0.25)]
    assert (relation.target, relation.kinds, relation.sentiment) == (owen.id, ("guardian",), -0.5)
    assert result.relation("Ivy", "Jasper").kinds == ()


def test_plain_list_adds_and_merges():
    Path("names.txt").write_text("# my cast\nIvy\n\nthe cook\nSilas Crane, Stranger Tom\n")
    result = summarise("harbour.txt", cast="names.txt")
    assert result.character("the cook").mentions >= 2
    assert result.character("Stranger Tom").name == "Silas Crane"
    assert result.character("Ivy").name == "Ivy Pell" and result.character("Owen")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_chinese_list_encoding_is_detected(encoding):
    Path("names.txt").write_bytes("林小梅，小梅、梅儿\r\n周大川\r\n".encode(encoding))
    assert read_corrections(Path("names.txt")).characters == (
        CharacterFix("林小梅", merge=("小梅", "梅儿"), add=True, rename="林小梅"),
        CharacterFix("周大川", add=True),
    )


def test_no_break_spaces_are_normalised():
    Path("cast.toml").write_text(
        'format = "1"\n[[character]]\nname\xa0= "Ivy"\nadd = true', "utf-8"
    )
    assert read_corrections(Path("cast.toml")).characters == (CharacterFix("Ivy", add=True),)
    Path("names.txt").write_text("Ivy\xa0Pell", "utf-8")
    assert read_corrections(Path("names.txt")).characters == (CharacterFix("Ivy Pell", add=True),)


def test_mistyped_name_gets_suggestion(command):
    write_cast_file('name = "Jaspar"; hide = true', 'name = "Ivy"; book = "Harbor"; hide = true')
    status, _, err = command("harbour.txt --format json --cast cast.toml")
    assert status == 0
    assert 'nobody is called "Jaspar". Did you mean "Jasper"?' in err
    assert 'no book is called "Harbor". Did you mean "harbour"?'.lower() in err.lower()


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[[character]]\nname = “Ivy”", "line 2"),
        ('[[character]]\nname = "Ivy"\nrenam = "I"', 'Did you mean "rename"?'),
        ('[[character]]\nname = "Ivy"\ngender = "femal"', 'Did you mean "female"?'),
        ('[[character]]\nname = "Ivy"\nsentiment = 3', "from -1 to 1"),
        ('[[character]]\nname = "Ivy"\nhide = "yes"', "true or false"),
        ('[[character]]\nname = ["Ivy"]', "one name"),
        ("[[character]]\nhide = true", "name ="),
        ('[character]\nname = "Ivy"', "double square brackets"),
        ('[[characters]]\nname = "Ivy"', 'Did you mean "character"?'),
        ('[[relation]]\nbetween = ["Ivy"]', "two people"),
        ('[[relation]]\nbetween = ["Ivy", "Owen"]\nkinds = ["siblings"]', '"sibling"?'),
        ("format = 2", "Upgrade"),
    ],
)
def test_invalid_cast_file_gives_one_line_error(command, text, expected_message):
    Path("cast.toml").write_text(text, encoding="utf-8")
    status, _, err = command("harbour.txt --cast cast.toml")
    assert (status, err.count("\n")) == (2, 1) and "cast.toml" in err and expected_message in err


def test_partial_run_withholds_later_corrections():
    tables = [
        'name = "Jasper Quill"; merge = ["Stranger Tom"]; rename = "Jasper Quill"',
        'name = "Mr. Crane"; rename = "Silas Crane"',
        'between = ["Jasper", "Ivy"]; kinds = ["parent"]',
        'between = ["Ivy", "Owen"]; kinds = ["spouse"]; revealed-in = 3',
    ]
    assert summarise_with_tables(*tables, up_to=2) == summarise_with_tables(up_to=2)
    assert summarise_with_tables(*tables, up_to=3).relation("Ivy", "Owen").kinds == ("spouse",)
    assert summarise_with_tables(*tables, up_to=3).character("Mr. Crane").name == "Silas Crane"


def test_corrections_apply_across_volumes():
    Path("v1.txt").write_text(ONE + TWO)
    Path("v2.txt").write_text(
        replace_names(SEQUEL, **{"Owen Finch": "Owen", "Ivy Pell": "Ivy", "Ivy": "Sister Agnes"})
    )
    cast = write_cast_file(
        'name = "Owen Finch"; sentiment = -1', 'name = "Ivy"; merge = "Sister Agnes"'
    )
    first, second = summarise_all("v?.txt", cast=cast, series=True)
    assert first.character("Owen").sentiment == second.character("Owen").sentiment == -1
    assert second.character("Sister Agnes").id == first.character("Ivy").id


def test_newcomer_gets_new_id():
    Path("sequel.txt").write_text(SEQUEL)
    cast = write_cast_file('name = "Owen"; book = "sequel"; newcomer = true')
    first, second = summarise_all(["harbour.txt", "sequel.txt"], cast=cast, series=True)
    assert (first.character("Owen").id, second.character("Owen").id) == (
        "owen-finch",
        "owen-finch-2",
    )


def test_template_lists_characters_and_changes_nothing(command):
    assert command("cast harbour.txt").status == 0
    listed = [table["name"] for table in tomllib.loads(Path("cast.toml").read_text())["character"]]
    uncorrected = summarise("harbour.txt")
    assert listed == [character.name for character in uncorrected.characters]
    assert summarise("harbour.txt", cast="cast.toml") == uncorrected


def test_edited_template_is_not_overwritten(command):
    command("cast harbour.txt --up-to 1")
    assert command("cast harbour.txt").status == 0
    edited = Path("cast.toml").read_text().replace('# gender = "female"', 'gender = "male"', 1)
    Path("cast.toml").write_text(edited)
    status, _, err = command("cast harbour.txt")
    assert status == 2 and "has edits" in err and Path("cast.toml").read_text() == edited
    assert summarise("harbour.txt", cast="cast.toml").character("Ivy").gender == "male"
    assert command("cast harbour.txt --cast harbour.txt").status == 2


def test_chinese_list_adds_and_merges():
    text = (
        "林小梅走进院子，对周大川笑道：“你来得真早。”\n周大川道：“梅儿，黑炭头在门外等你。”\n" * 5
    )
    Path("names.txt").write_text("林小梅，梅儿\n黑炭头\n", encoding="utf-8")
    result = summarise(text=text, cast="names.txt")
    assert result.character("林小梅").aliases == {"林小梅": 5, "梅儿": 5}
    assert result.character("黑炭头").aliases == {"黑炭头": 5}


def test_corrected_narrator_gets_first_person_mentions():
    text = ONE + "I walked home by the sea, and I thought of my boat. I was tired.\n\n" * 30
    result = summarise(text=text, cast=write_cast_file('name = "Owen"; narrator = true'))
    assert [c.name for c in result.characters if c.narrator] == ["Owen Finch"]
    assert result.character("Owen").mentions > 90
