import pytest
from components.scenes import (
    annotate_paragraphs,
    build_entities,
    get_narrator_names,
    get_resolved_mentions,
)

from novel2graph.components.coreference.narrator import merge_narrator_aliases


def build_dialogue(narrator, other, repeat_count=1):
    return [
        f"I found {other} on the quay, and I sat down.",
        *[f'"You are late, {narrator}," said {other}.', '"The tide was slow," I said.']
        * repeat_count,
    ]


def test_a_narrator_named_only_when_addressed_is_one_character():
    annotated = annotate_paragraphs(*build_dialogue("Nora", "Tom"))
    assert get_narrator_names(annotated) == ["Nora"]
    assert {c.name: c.mentions for c in annotated.characters} == {"Nora": 4, "Tom": 2}
    assert [(q.speaker, q.hearer) for q in annotated.quotes] == [("Tom", "Nora"), ("Nora", "Tom")]


def test_unnamed_narrator_is_added_with_vocative_gender():
    annotated = annotate_paragraphs(*build_dialogue("madam", "Tom", repeat_count=2))
    narrator = annotated.characters_by_id["narrator"]
    assert (get_narrator_names(annotated), narrator.gender, narrator.mentions) == (
        ["Narrator"],
        "female",
        4,
    )


def test_self_introduction_identifies_narrator():
    assert get_narrator_names(
        annotate_paragraphs("My name is Silas. I mend nets, and Tom sells them.")
    ) == ["Silas"]


def test_narrator_addressee_is_not_narrator():
    annotated = annotate_paragraphs(
        "I knocked.", '"Open up, Nora," I said.', '"Go away," she said.'
    )
    assert get_narrator_names(annotated) == ["Narrator"]


def test_authorial_aside_adds_no_narrator():
    annotated = annotate_paragraphs(
        "Ann rose early. She fed the hens. Tom slept on, as I have said. He dreamt of boats.",
        '"I am off," said Ann. She shut the door.',
    )
    assert get_narrator_names(annotated) == []


def test_first_person_in_letter_does_not_resolve_to_narrator():
    annotated = annotate_paragraphs(
        *build_dialogue("Nora", "Tom"),
        "My dear sister,",
        "I sail on Monday. I shall not write again, for my ink is spent.",
        "Yours ever, Silas.",
        "I burned it.",
    )
    assert [pair for pair in get_resolved_mentions(annotated) if pair[0] != "You"] == [
        ("I", "Nora")
    ] * 4


def test_first_person_in_diary_resolves_to_its_author():
    annotated = annotate_paragraphs(
        "It rained.",
        "Nora's Diary.",
        "I saw Owen today. I waved.",
        "Owen's Journal.",
        "I never saw Nora.",
    )
    assert get_resolved_mentions(annotated) == [("I", "Nora"), ("I", "Nora"), ("I", "Owen")]


def test_embedded_diary_does_not_replace_main_narrator():
    annotated = annotate_paragraphs("I dug. " * 9, "Owen's Journal.", "I hid it under the elm.")
    assert get_resolved_mentions(annotated) == [("I", "narrator")] * 9 + [("I", "Owen")]
    assert get_narrator_names(annotated) == ["Narrator"]


def test_alternating_narrators_resolve_per_chapter():
    annotated = annotate_paragraphs(
        "CHAPTER I",
        *build_dialogue("Nora", "Owen", 6),
        "CHAPTER II",
        *build_dialogue("Owen", "Nora", 6),
    )
    assert [
        character_id for word, character_id in get_resolved_mentions(annotated) if word == "I"
    ] == ["Nora"] * 8 + ["Owen"] * 8
    assert sorted(get_narrator_names(annotated)) == ["Nora", "Owen"]


def test_a_narrator_chosen_by_the_user_is_kept():
    assert get_narrator_names(
        annotate_paragraphs(*build_dialogue("Nora", "Tom"), narrator="Tom")
    ) == ["Tom"]


def test_two_narrator_vocatives_are_merged():
    text = "\n\n".join([*build_dialogue("Nora", "Tom", 8), *build_dialogue("Sparrow", "Owen", 7)])
    entities = merge_narrator_aliases(build_entities(text))
    assert dict(entities.characters_by_id["Nora"].aliases) == {"Nora": 8, "Sparrow": 7}
    assert set(entities.characters_by_id) == {"Nora", "Tom", "Owen"}


def test_localized_nickname_adds_no_second_narrator():
    parts = [
        build_dialogue("Nora", "Tom", 9),
        ["I walked."],
        ["I slept."],
        build_dialogue("Sparrow", "Owen", 7),
    ]
    annotated = annotate_paragraphs(
        *(line for index, part in enumerate(parts, 1) for line in [f"CHAPTER {index}", *part])
    )
    assert get_narrator_names(annotated) == ["Nora"]


def test_title_vocative_identifies_narrator():
    annotated = annotate_paragraphs(
        *build_dialogue("Doctor", "Tom", 3), '"Good night, Dr. Crane," said Owen.', "I dug. " * 50
    )
    assert get_narrator_names(annotated) == ["Dr. Crane"]


def test_frame_story_narrator_is_detected():
    embedded_story = ['"Dig," said Owen.', '"No," said Silas.'] * 60
    assert get_narrator_names(
        annotate_paragraphs(
            "CHAPTER I", *build_dialogue("Nora", "Tom", 5), "CHAPTER II", *embedded_story
        )
    ) == ["Nora"]


def test_name_used_only_in_speech_is_narrator_of_short_text():
    annotated = annotate_paragraphs(
        "I found Tom on the quay. " + "I waited. " * 90,
        '"Nora!" said Tom.',
        '"Sit down, Nora," said Owen.',
        '"She will stand," said Tom.',
    )
    assert get_narrator_names(annotated) == ["Nora"]


@pytest.mark.parametrize(
    ("narration", "expected"), [("I dug.", "Nora"), ("Nora and I dug.", "Narrator")]
)
def test_seldom_addressed_name_is_narrator_unless_narration_uses_it(narration, expected):
    chapter = ['"Sit down, Nora."', '"It is late," said Owen.', narration, "I sat. " * 160]
    paragraphs = [line for number in range(1, 5) for line in (f"Chapter {number}", *chapter)]
    assert get_narrator_names(annotate_paragraphs(*paragraphs)) == [expected]


def test_signature_identifies_narrator_of_epistolary_text():
    letter = ["Dear Tom,", "I sail on Monday. I have a new hat.", "Yours ever,", "Nora"]
    annotated = annotate_paragraphs(*letter * 4)
    assert get_narrator_names(annotated) == ["Nora"]
    assert "narrator" not in annotated.characters_by_id


@pytest.mark.parametrize(
    "heading", ["Chapter {0}: {1}", "Chapter {0} - {1} (then)", "{1}", "{1}'s POV"]
)
def test_name_in_heading_identifies_narrator(heading):
    paragraphs = [
        line
        for index, (name, other) in enumerate([("Nora", "Owen"), ("Owen", "Nora")] * 2, 1)
        for line in (heading.format(index, name), f"I saw {other} on the quay, and I waved.")
    ]
    annotated = annotate_paragraphs("Chapter 0", "Nora and Owen met at sea.", *paragraphs)
    resolved = [name for word, name in get_resolved_mentions(annotated) if word == "I"]
    assert resolved == ["Nora", "Nora", "Owen", "Owen"] * 2


def annotate_alternating_chapters(vocative):
    paragraphs = [
        line
        for index, other in enumerate(["Owen", "Nora"] * 2, 1)
        for line in (f"Chapter {index}", f"{other} was on the quay, and I waved.")
    ]
    paragraphs[2:2] = [f'"You are late, {vocative}," said Owen.', '"No," I said.']
    return annotate_paragraphs(*paragraphs)


def test_unheaded_narrators_who_name_each_other_alternate():
    annotated = annotate_alternating_chapters("Nora")
    resolved = [name for word, name in get_resolved_mentions(annotated) if word == "I"]
    assert resolved == ["Nora", "Nora", "Owen", "Nora", "Owen"]


def test_one_narrator_who_meets_two_people_in_turn_does_not_alternate():
    assert get_narrator_names(annotate_alternating_chapters("Tom")) == ["Tom"]


def build_chapters(*chapters, title="Chapter"):
    return [line for n, chapter in enumerate(chapters, 1) for line in (f"{title} {n}", *chapter)]


def get_first_person_ids(annotated):
    return [id_ for word, id_ in get_resolved_mentions(annotated) if word == "I"]


def merge_aliases(*paragraphs):
    entities = merge_narrator_aliases(build_entities("\n\n".join(paragraphs)))
    return sorted(sorted(character.aliases) for character in entities.characters)


def test_narrator_who_writes_of_their_own_name_is_found():
    boasts = "I tell the fame of Nora. " * 12 + "I sat. " * 700
    annotated = annotate_paragraphs(*build_dialogue("Nora", "Tom", 6), boasts)
    assert get_narrator_names(annotated) == ["Nora"]


@pytest.mark.parametrize(
    "speech", ['"Good night, Nora," Tom said to me.', 'Tom patted me: "Good night, Nora."']
)
def test_silent_narrator_is_named_by_speech_directed_at_them(speech):
    annotated = annotate_paragraphs(*[speech, "I slept. " * 250] * 3)
    assert get_narrator_names(annotated) == ["Nora"]


def test_name_that_the_narrator_bears_for_a_time_is_merged():
    first, second = build_dialogue("Nora", "Tom", 6), build_dialogue("Sparrow", "Owen", 7)
    gap = [["I walked."]] * 5
    chapters = build_chapters(first, *gap, second, *gap, first)
    assert merge_aliases(*chapters) == [["Nora", "Sparrow"], ["Owen"], ["Tom"]]


@pytest.mark.parametrize(
    ("sentence", "is_merged"),
    [
        ("I then assumed the name of Ivy Pell.", True),
        ("They called me Ivy Pell.", True),
        ("I met a woman of the name of Ivy Pell.", False),
        ("I heard that she took the name of Ivy Pell.", False),
    ],
)
def test_name_that_the_narrator_assumes_is_merged(sentence, is_merged):
    aliases = merge_aliases(*build_dialogue("Ivy", "Tom", 6), sentence)
    assert (["Ivy", "Ivy Pell"] in aliases) == is_merged


def test_letters_that_frame_a_story_belong_to_their_signer():
    letter = ["To Tom, at home", "I sail on Monday.", "Your affectionate brother,", "Owen"]
    annotated = annotate_paragraphs(
        *build_chapters(letter, ["I have met a stranger."], title="Letter"),
        *build_chapters(build_dialogue("Nora", "Silas", 6)),
        "Owen, in continuation.",
        "I heard her out.",
    )
    assert get_first_person_ids(annotated) == ["Owen"] * 2 + ["Nora"] * 8 + ["Owen"]


@pytest.mark.parametrize("caption", ["{0}'s Story", "{0} in continuation", "{1} TO MR. HALE"])
def test_caption_identifies_narrator(caption):
    paragraphs = [
        line
        for name, other in [("Nora", "Owen"), ("Owen", "Nora")]
        for line in (caption.format(name, name.upper()), f"I saw {other} on the quay.")
    ]
    assert get_first_person_ids(annotate_paragraphs("It rained.", *paragraphs)) == ["Nora", "Owen"]


def test_single_heading_that_names_its_topic_adds_no_narrator():
    chapters = build_chapters(*[build_dialogue("Nora", "Tom", 2)] * 3)
    annotated = annotate_paragraphs(*chapters, "Chapter 4: Silas", "I never met the man.")
    assert set(get_first_person_ids(annotated)) == {"Nora"}


def test_story_told_in_quotation_marks_belongs_to_its_teller():
    story = "I went up the river. " * 400
    annotated = annotate_paragraphs(
        *build_chapters(
            ["Silas sat with Tom and Owen.", f'"Listen," said Silas. "{story}"'],
            ["Tom lit the lamp.", f'"{story}"'],
        )
    )
    assert {quote.speaker for quote in annotated.quotes} == {"Silas"}
    assert annotated.characters_by_id["Silas"].mentions == 802
