import re
from pathlib import Path

import pytest
from components.pipelines import ENGLISH
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.aliases.plain import PlainAliasResolver
from novel2graph.languages.language import load_language
from novel2graph.readers import book_from_text

SAMPLE = Path(__file__).parents[3] / "series" / "1-the-ferry-bell.txt"


def resolve_entities(*paragraphs, plain=False):
    entities = ENGLISH.recognize_entities(book_from_text("\n\n".join(paragraphs)))
    return (PlainAliasResolver() if plain else ENGLISH.aliases).run(entities)


def list_aliases(*paragraphs, plain=False):
    return sorted(sorted(c.aliases) for c in resolve_entities(*paragraphs, plain=plain).characters)


def write_scenes(*names):
    """Each of them speaks, acts and is spoken to, on a day of their own."""
    return [
        line.format(name)
        for name in names
        for line in (
            "In the morning {} walked down to the river.",
            '"It is cold," said {}, and shivered.',
            "The boat was late, so {} sat down and waited.",
            "Nobody knew what {} wanted there.",
        )
    ]


def test_family_members_are_not_merged():
    found = list_aliases(
        "That year Owen Pell and Ivy Pell took the mill.",
        '"It leaks," said Pell, and he kicked the wheel.',
        '"It does," said Mrs. Pell, and she sighed.',
        "Nobody visited the Pells that winter.",
    )
    assert 2 <= len(found) <= 4  # A bare "Pell", used once, may stay apart.
    assert not any({"Owen Pell", "Ivy Pell"} <= set(aliases) for aliases in found)
    assert not any({"Owen Pell", "Mrs. Pell"} <= set(aliases) for aliases in found)
    assert "Pells" not in {alias for aliases in found for alias in aliases}


def test_a_middle_name_makes_no_second_person():
    found = list_aliases(
        "Her name was Nora May Finch.", "They asked Nora Finch in.", *write_scenes("Nora")
    )
    assert found == [["Nora", "Nora Finch", "Nora May Finch"]]


def test_a_full_name_is_one_mention():
    entities = resolve_entities('"This is Silas Crane."', *write_scenes("Silas", "Crane"))
    assert [c.aliases for c in entities.characters] == [{"Silas": 4, "Crane": 4, "Silas Crane": 1}]


def test_adjacent_names_without_comma_are_split():
    entities = resolve_entities(
        *write_scenes("Bess", "Tilda"), "When the rain reached Bess Tilda ran indoors."
    )
    assert [c.aliases for c in entities.characters] == [{"Bess": 5}, {"Tilda": 5}]


@pytest.mark.parametrize(
    "name",
    ["Mercy", "One-Eye", "Silent", "d'Arblay", "Kel'Doran", "van der Meer", "Zoë", "Friday"],
)
def test_any_kind_of_name_is_found(name):
    assert list_aliases(*write_scenes(name, "Owen")) == sorted([[name], ["Owen"]])


def test_an_epithet_is_a_character():
    assert list_aliases(*write_scenes("the Miller", "the Tin Soldier")) == [
        ["Miller"],
        ["Tin Soldier"],
    ]


def test_openers_places_and_days_are_no_people():
    entities = resolve_entities(
        "CHAPTER I",
        "Hence Owen left for London on Monday. Perhaps he had a Plan B, but it was January.",
        "[Illustration: Portrait Of The Author]",
        *write_scenes("Owen"),
    )
    assert [c.aliases for c in entities.characters] == [{"Owen": 5}]
    assert [entities.document.get_text(n.tokens) for n in entities.spans if n.type == "LOC"] == [
        "London"
    ]


def test_a_name_that_is_also_a_word_is_counted_only_as_a_name():
    entities = resolve_entities(
        *write_scenes("Will"), '"Will you come? I will if you will."', "Will laughed."
    )
    assert [c.aliases for c in entities.characters] == [{"Will": 5}]


@pytest.mark.parametrize(
    ("introduction", "names"),
    [
        ("There lived Elizabeth Pell.", ["Elizabeth Pell", "Lizzy"]),
        ("There lived Mr. Owen Pell.", ["Mr. O. Pell", "Mr. Owen Pell"]),
        ("There lived Ivan Petrovich Orlov.", ["Ivan Petrovich", "Ivan Petrovich Orlov"]),
        ("There lived Owen Pell, better known as the Weasel.", ["Owen Pell", "Weasel"]),
        ('There lived Owen Pell, whom they called "Stumpy" at school.', ["Owen Pell", "Stumpy"]),
        ("There lived Mrs. Crane, née Pell.", ["Mrs. Crane", "Pell"]),
        ("There lived Owen Pell, the Miller, in a stone house.", ["Miller", "Owen Pell"]),
        ("They knew that Owen himself was the Grey Wizard.", ["Grey Wizard", "Owen"]),
        ("The Goblin King was named Tholric.", ["Goblin King", "Tholric"]),
        ("There lived Tholric the Red.", ["Red Tholric", "Tholric", "Tholric the Red"]),
        ("There lived Di Pell.", ["Di", "Di Pell"]),
    ],
)
def test_two_names_of_one_person(introduction, names):
    assert list_aliases(introduction, *write_scenes(*names)) == [names]


@pytest.mark.parametrize(
    "names",
    [
        ["Mr. Pell", "Mrs. Pell"],
        ["Miss Pell", "Mrs. Pell"],
        ["Mr. Owen Pell", "Mrs. Owen Pell"],
        ["Owen Pell", "Owen Pell Jr."],
        ["Old Owen", "Young Owen"],
        ["Louis XIII", "Louis XIV"],
        ["Charles Hay", "Charles Moss"],
        ["Ma Crane", "Ma Pell"],
    ],
)
def test_like_names_of_two_people(names):
    assert list_aliases(*write_scenes(*names)) == [[name] for name in names]


def test_maiden_and_married_names_are_merged():
    found = list_aliases(
        *write_scenes("Miss Pell", "Mr. Crane"),
        "In June Miss Pell married Mr. Crane.",
        *write_scenes("Mrs. Crane"),
    )
    assert found == [["Miss Pell", "Mrs. Crane"], ["Mr. Crane"]]


def test_shared_name_is_assigned_by_local_context():
    pause = ["The rain went on and on, and the river rose, and nothing else happened."] * 150
    entities = resolve_entities(
        *write_scenes("Charles Hay", "Charles"), *pause, *write_scenes("Charles Moss", "Charles")
    )
    assert {max(c.aliases, key=len): c.aliases["Charles"] for c in entities.characters} == {
        "Charles Hay": 4,
        "Charles Moss": 4,
    }


def test_the_papers_method_merges_a_couple_under_the_longest_name():
    (character,) = resolve_entities(*write_scenes("Mr. Pell", "Mrs. Pell"), plain=True).characters
    assert (character.name, character.mentions) == ("Mrs. Pell", 8)


@pytest.mark.parametrize(
    "new_names",
    [("Vrenna", "Tholric", "Qel'Athar", "Zundry"), ("Sparrow", "Flint", "Patch", "Winter")],
)
def test_swapping_in_invented_or_word_names_keeps_the_counts(new_names):
    text = SAMPLE.read_text(encoding="utf-8")
    swaps = dict(zip(("Hetty", "Barney", "Ned", "Garrowby"), new_names, strict=True))
    swapped = re.sub(rf"\b({'|'.join(swaps)})\b", lambda match: swaps[match[0]], text)
    assert [
        count_mentions_by_character(swapped, new)[0] for new in swaps.values()
    ] == pytest.approx([count_mentions_by_character(text, old)[0] for old in swaps], abs=1)


def count_mentions_by_character(text, word):
    characters = resolve_entities(text).characters
    uses = (sum(n for alias, n in c.aliases.items() if word in alias.split()) for c in characters)
    return sorted(uses, reverse=True)


WORDS = 'Mr. Mrs. Miss Sir the of de van Ann Pell Owen ANN J. Old Jr. said and , . " Captain'


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=30))
def test_counts_agree_with_mentions(words):
    entities = resolve_entities(
        "It was late, and they had all gone to the river with her.", " ".join(words)
    )
    spell = load_language("en").names.build_surface_form
    tokens = [at for name in entities.spans for at in name.tokens]
    assert tokens == sorted(set(tokens))
    for character in entities.characters:
        own = [
            spell(entities.document, m.tokens)
            for m in entities.mentions
            if m.character == character.id
        ]
        assert character.aliases == {alias: own.count(alias) for alias in own}
        assert sum(character.presence) == character.mentions == len(own)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('Ann met a man called "Stumpy" at the inn. Stumpy laughed at her.', ["Ann", "Stumpy"]),
        ("Silent said nothing. Mercy looked at Silent, and she went in.", ["Mercy", "Silent"]),
        (
            "They needed a Plan B. Owen had no Plan B, and Ivy said that he never had.",
            ["Ivy", "Owen"],
        ),
        ("It was late in the day when Miss King got to London.", ["Miss King"]),
    ],
)
def test_names_are_found_in_very_short_text(text, names):
    assert list_aliases(text) == [[name] for name in names]


def test_place_in_person_context_is_not_a_character():
    realm = [
        f"The {who} of Orn had gone, and he said so." for who in ("army", "cook", "heir", "son")
    ]
    assert list_aliases(*realm, *write_scenes("Owen")) == [["Owen"]]


RAIN = ["The rain went on and on, and the river rose, and nothing else happened."] * 40


def test_nickname_of_namesake_is_not_merged():
    birth = "Then came the twins. Ivy, who was always called Wren, was the taller."
    mother = write_scenes("Ivy") * 3
    assert list_aliases(*mother, *RAIN, birth, *write_scenes("Wren"), *RAIN, *mother) == [
        ["Ivy"],
        ["Wren"],
    ]
    assert list_aliases(birth, *write_scenes("Wren"), *RAIN, *mother) == [["Ivy", "Wren"]]


def test_listed_epithets_are_not_appositions():
    found = list_aliases(
        "They met the Fox, the Crow, the Miller and Owen on the road.",
        "Then came Owen, the Fox, and the rest.",
        *write_scenes("the Fox", "the Crow", "the Miller", "Owen"),
    )
    assert found == [["Crow"], ["Fox"], ["Miller"], ["Owen"]]


def test_name_inside_title_is_another_character():
    found = list_aliases(
        "In came the Steward of the Goblin King.", *write_scenes("the Steward", "the Goblin King")
    )
    assert found == [["Goblin King"], ["Steward", "Steward of the Goblin King"]]


def test_a_trade_may_be_a_given_name():
    entities = resolve_entities(
        *write_scenes("Hunter Pell"), *write_scenes("Hunter") * 3, *write_scenes("Ivy Pell")
    )
    assert [(c.name, c.mentions) for c in entities.characters] == [
        ("Hunter Pell", 16),
        ("Ivy Pell", 4),
    ]


def test_a_wifes_name_shows_her_husbands_given_name():
    found = list_aliases(
        "There lived Marshall Pell.", *write_scenes("Marshall", "Mrs. Marshall Pell")
    )
    assert found == [["Marshall", "Marshall Pell"], ["Mrs. Marshall Pell"]]


@pytest.mark.parametrize(
    ("thing", "line"),
    [
        ("Admiral Pell", "They drank at the {} until it was dark."),
        ("Star of Orn", '"Bring me the {}," said Owen.'),
        ("Hesper", '"We have lost the {}," said Owen.'),
    ],
)
def test_setting_or_object_is_not_a_character(thing, line):
    assert list_aliases(*[line.format(thing)] * 5, *write_scenes("Owen")) == [["Owen"]]


def test_rare_full_name_is_not_the_display_name():
    (king, *_) = resolve_entities(
        "He wrote to the King of Orn.", *write_scenes("the King") * 25
    ).characters
    assert king.name == "King"


def test_epithet_variants_form_one_cluster():
    lead = write_scenes("the Wizard") * 20
    first, second = '"Hello," said the Grey Wizard.', '"Hello," said the Wizard of Orn.'
    found = list_aliases(first, *lead, *RAIN, second, *lead)
    assert found == [["Grey Wizard", "Wizard", "Wizard of Orn"]]


def test_a_girls_name_after_mr_is_a_surname():
    found = list_aliases(*write_scenes("Mr. Rose") * 2, *RAIN, *write_scenes("Rose"))
    assert found == [["Mr. Rose", "Rose"]]


def test_kinship_term_resolves_to_one_character():
    found = list_aliases(
        *write_scenes("Ivy Pell", "Owen Crane", "Ned Pell", "Nora Crane") * 2,
        *(
            line
            for name in ("Mamma", "Mrs. Pell", "Mrs. Crane")
            for line in write_scenes(name) + RAIN
        ),
    )
    assert not any({"Mrs. Pell", "Mrs. Crane"} <= set(aliases) for aliases in found)


def test_title_case_conjunction_does_not_merge_names():
    found = list_aliases(
        "The card said Ivy Pell And Owen Crane.", *write_scenes("Ivy Pell", "Owen Crane")
    )
    assert found == [["Ivy Pell"], ["Owen Crane"]]


def test_titled_surname_is_not_merged_in_large_family():
    children = ["Owen Pell", "Ned Pell", "Hugh Pell"]
    found = list_aliases(
        *(line for name in [*children, "Dr. Pell"] for line in write_scenes(name) * 3 + RAIN)
    )
    assert ["Dr. Pell"] in found


def test_a_rare_middle_name_is_not_shown():
    (ivy,) = resolve_entities("She signed it Ivy Nora Pell.", *write_scenes("Ivy") * 5).characters
    assert (ivy.name, len(ivy.aliases)) == ("Ivy", 2)


def test_late_and_rare_surname_is_not_shown():
    late = ["They talked of Ivy Crane.", "It was said that Ivy Crane had money."]
    (character,) = resolve_entities(*write_scenes("Ivy") * 8, *late).characters
    assert character.name == "Ivy"


def test_name_of_a_described_person_is_not_merged_with_another():
    scene = [
        '"Is it far, Tall Man?" asked Ivy.',
        "Rollo barked, and ran on ahead.",
        '"Not far," said the tall man. Then the tall man shouldered his pack.',
    ]
    assert list_aliases(*scene * 12) == [["Ivy"], ["Rollo"], ["Tall Man"]]


def test_animal_name_is_a_character_only_if_it_speaks():
    found = list_aliases(
        *write_scenes("Ivy"),
        "The Blue Otter left the quay at dawn, and she rolled in the swell.",
        "By noon the Blue Otter had passed the point.",
        '"Good morning," said the Badger.',
        '"Come in," the Badger added, and he opened the door.',
    )
    assert found == [["Badger"], ["Ivy"]]
