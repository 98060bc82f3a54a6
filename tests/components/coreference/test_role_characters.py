"""Characters known by a role, and kinship terms relative to a narrator."""

import pytest
from components.pipelines import ENGLISH
from components.scenes import build_entities, get_narrator_names

from novel2graph.components.coreference.cast import complete_characters
from novel2graph.readers import book_from_text


def annotate_completed(*paragraphs):
    return ENGLISH.discourse.run(complete_characters(build_entities("\n\n".join(paragraphs))))


def get_names(annotated):
    return {character.name for character in annotated.characters}


def build_scene(role, other="Tom"):
    return [
        f"{other} followed {role} to the boat.",
        f'"Sit still," said {role}.',
        f'"I am still," said {other}.',
    ] * 3


@pytest.mark.parametrize("role", ["ferryman", "convict", "old gentleman"])
def test_role_that_speaks_and_recurs_is_a_character(role):
    annotated = annotate_completed(*build_scene(f"the {role}"))
    assert get_names(annotated) == {"Tom", role.title()}
    assert [quote.speaker for quote in annotated.quotes] == [role.replace(" ", "-"), "Tom"] * 3


@pytest.mark.parametrize("role", ["the man", "the girl", "a servant", "the other"])
def test_generic_noun_is_not_a_character(role):
    assert get_names(annotate_completed(*build_scene(role))) == {"Tom"}


@pytest.mark.parametrize(
    ("role", "sentence", "name"),
    [
        ("the doctor", "Dr. Crane had come.", "Dr. Crane"),
        ("the cook", "Nora, the cook, had come.", "Nora"),
        ("the ferryman", '"Row on, Silas," said Tom.', "Silas"),
    ],
)
def test_role_of_a_named_character_is_not_a_second_character(role, sentence, name):
    assert get_names(annotate_completed(sentence, *build_scene(role))) == {"Tom", name}


def test_noun_of_several_strangers_is_not_a_character():
    paragraphs = ["A porter came.", *build_scene("the porter")] * 2 + ["A porter left."] * 2
    assert get_names(annotate_completed(*paragraphs)) == {"Tom"}


def test_unnamed_parent_of_narrator_is_a_character():
    annotated = annotate_completed("My name is Nora.", *build_scene("my father", "I"))
    assert get_names(annotated) == {"Nora", "Father"}
    assert [quote.speaker for quote in annotated.quotes] == ["father", "Nora"] * 3


@pytest.mark.parametrize("sentence", ["My mother, Ann, keeps bees.", "Mom's name is Ann."])
def test_kinship_term_joins_the_stated_name(sentence):
    annotated = annotate_completed("My name is Nora.", sentence, *build_scene("Mom", "I"))
    assert get_names(annotated) == {"Nora", "Ann"}
    assert [quote.speaker for quote in annotated.quotes] == ["Ann", "Nora"] * 3


def resolve_two_narrators(*extra):
    scene = [*build_scene("Mom", "I"), "I told Mom about the tide."]
    paragraphs = ["Chapter 1: Nora", *scene, "I like Owen.", *extra]
    paragraphs += ["Chapter 2: Owen", *scene, "I like Nora."]
    paragraphs += ["Chapter 3: Nora", '"Wait," said Owen. I waited for Owen.']
    paragraphs += ["Chapter 4: Owen", '"Go," said Nora. I went with Nora.']
    return ENGLISH.discourse.run(ENGLISH.resolve_entities(book_from_text("\n\n".join(paragraphs))))


def test_each_narrator_has_their_own_mother():
    annotated = resolve_two_narrators()
    assert sorted(get_narrator_names(annotated)) == ["Nora", "Owen"]
    assert len({annotated.quotes[0].speaker, annotated.quotes[6].speaker} - {None}) == 2
    assert len(annotated.characters) == 4


def test_sibling_narrators_share_a_mother():
    assert get_names(resolve_two_narrators("I miss my brother Owen.")) == {"Nora", "Owen", "Mom"}


def test_kinship_term_joins_the_narrator_whom_it_addresses():
    annotated = annotate_completed(
        "Chapter 1: Owen",
        *build_scene("Mom", "I"),
        "The letter was addressed to Nora.",
        "Chapter 2: Nora",
        "I rowed. I was tired. I stopped.",
        '"Row on, Mom," said Owen.',
    )
    assert get_names(annotated) == {"Nora", "Owen"}
    assert annotated.quotes[0].speaker == "Nora"


def resolve_terms(*paragraphs):
    """Return the name of the character of each "Mom" and "Dad", and the names of all."""
    entities = ENGLISH.recognize_entities(book_from_text("\n\n".join(paragraphs)))
    entities = complete_characters(ENGLISH.aliases.run(entities))
    names = {character.id: character.name for character in entities.characters}
    terms = [m for m in entities.mentions if entities.document.get_text(m.tokens) in ("Mom", "Dad")]
    return [names[mention.character] for mention in terms], set(names.values())


def build_exchange(child, term, parent):
    return [f'"Is it late, {term}?" asked {child}.', f'"It is," said {parent}.'] * 3


@pytest.mark.parametrize(
    ("term", "parents"),
    [
        ("Mom", ["Helen", "Priya"]),
        ("Dad", ["Martin", "Mr. Rook"]),
        ("Mom", ["Mrs. Pell", "Mrs. Rook"]),
        ("Dad", ["Hugh Pell", "Silas Rook"]),
    ],
)
def test_kinship_term_resolves_to_whoever_answers_each_speaker(term, parents):
    resolved, names = resolve_terms(
        "Chapter 1",
        *build_exchange("Nora", term, parents[0]),
        "Chapter 2",
        *build_exchange("Owen", term, parents[1]),
    )
    assert resolved == [parents[0]] * 3 + [parents[1]] * 3
    assert names == {"Nora", "Owen", *parents}


def test_kinship_term_resolves_to_the_stated_parent_of_its_speaker():
    resolved, _ = resolve_terms(
        "Nora's mother, Helen, kept bees. Helen was up early.",
        *build_exchange("Nora", "Mom", "Mom"),
    )
    assert resolved == ["Helen"] * 6


@pytest.mark.parametrize(("surname", "mother_count"), [("Rook", 2), ("Pell", 1)])
def test_each_family_has_one_unnamed_mother(surname, mother_count):
    resolved, _ = resolve_terms(
        "Chapter 1",
        *build_exchange("Nora Pell", "Mom", "Mom"),
        "Chapter 2",
        *build_exchange(f"Owen {surname}", "Mom", "Mom"),
    )
    assert len(set(resolved[:6])) == len(set(resolved[6:])) == 1
    assert len(set(resolved)) == mother_count


def test_named_mother_of_one_family_is_not_the_mother_of_another():
    resolved, _ = resolve_terms(
        "Chapter 1",
        *build_exchange("Lena Ortiz", "Mom", "Mom"),
        "Chapter 2",
        *build_exchange("Caleb Wren", "Mom", "Judith"),
    )
    assert resolved[6:] == ["Judith"] * 3
    assert len(set(resolved[:6]) - {"Judith"}) == len(set(resolved[:6])) == 1


def test_role_with_the_narrators_possessive_is_a_character():
    annotated = annotate_completed("My name is Nora.", *build_scene("my convict", "I"))
    assert get_names(annotated) == {"Nora", "Convict"}


def test_role_of_one_scene_is_not_an_epithet_of_a_lead():
    scene = ["The sergeant came in. Tom rose.", '"Sit down," said the sergeant.', "Tom sat."] * 4
    elsewhere = ["It rained. " * 90, "Tom dug. " * 60]
    annotated = annotate_completed(*scene, "Tom fed the sergeant.", *elsewhere)
    assert get_names(annotated) == {"Tom", "Sergeant"}


def test_capitalised_kinship_term_is_a_character():
    assert get_names(annotate_completed(*build_scene("Mother"))) == {"Tom", "Mother"}


def test_role_that_is_sometimes_capitalised_is_one_character():
    annotated = annotate_completed('"Sparrow, row!" said Tom.', *build_scene("the sparrow"))
    assert get_names(annotated) == {"Tom", "Sparrow"}
    assert [quote.speaker for quote in annotated.quotes][1:] == ["Sparrow", "Tom"] * 3
