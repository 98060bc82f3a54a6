import pytest
from components.scenes import annotate_paragraphs, get_resolved_mentions


def test_pronouns_follow_gender_and_count_as_mentions():
    annotated = annotate_paragraphs(
        "Ann met Tom at the gate. She gave him her basket, and he carried it."
    )
    assert get_resolved_mentions(annotated) == [
        ("She", "Ann"),
        ("him", "Tom"),
        ("her", "Ann"),
        ("he", "Tom"),
    ]
    assert [(c.name, c.mentions, dict(c.aliases)) for c in annotated.characters] == [
        ("Ann", 3, {"Ann": 1}),
        ("Tom", 3, {"Tom": 1}),
    ]


def test_pronouns_of_non_character_stay_unresolved():
    annotated = annotate_paragraphs(
        "Tom went to bed.", "An old man came up the road. He was lame, and he sang."
    )
    assert get_resolved_mentions(annotated) == []


def test_quoted_i_and_you_are_resolved_but_not_counted():
    annotated = annotate_paragraphs('"I have your hat, Tom," said Ann.', '"Keep it," said Tom.')
    assert get_resolved_mentions(annotated) == [("I", "Ann"), ("your", "Tom")]
    assert annotated.characters_by_id["Ann"].mentions == 1


def test_first_person_in_nested_quotation_is_not_speaker():
    annotated = annotate_paragraphs("\"The note said, 'I am gone,' and I wept,\" said Ann.")
    (mention,) = [m for m in annotated.mentions if m.kind == "pronoun"]
    assert annotated.document.words[mention.tokens.stop] == "wept"


def test_quoted_third_person_excludes_speaker_and_addressee():
    annotated = annotate_paragraphs(
        '"Have you seen Silas, Owen?" asked Tom.', '"He left at dawn, Tom," said Owen.'
    )
    assert ("He", "Silas") in get_resolved_mentions(annotated)


def test_kinship_role_in_tags_resolves_untagged_uses():
    annotated = annotate_paragraphs(
        "Mrs. Pell came in with the lamp.",
        '"It is early," said Ivy Pell.',
        '"It is late," said her mother.',
        '"One more page," said Ivy Pell.',
        '"Not one," said her mother.',
        "Next day Ivy Pell bought a ribbon for her mother.",
    )
    assert get_resolved_mentions(annotated, "role") == [("mother", "Mrs. Pell")] * 3


SCENE = [
    '"Is the forge hot?" he asked.',
    '"Not yet," said Ann.',
    "He took up his hammer, and he waited.",
    '"Then work the bellows."',
    '"I am tired," said Ann.',
    '"So am I," he said, and he sat down.',
]


@pytest.mark.parametrize(
    "allusion",
    [
        "Tom was a mild man, and as strong as Silas. The fire was out.",
        "Tom came up the street called Silas. It was dark.",
        "Tom had a book. Silas lay open on the bench. It was dusty.",
        "Tom was a sort of Silas in strength, and a Silas in weakness too. It was late.",
    ],
)
def test_name_used_in_passing_takes_no_pronouns_or_speeches(allusion):
    annotated = annotate_paragraphs(*["Tom worked all day."] * 10, allusion, *SCENE)
    assert all(character != "Silas" for _, character in get_resolved_mentions(annotated))
    assert all("Silas" not in (quote.speaker, quote.hearer) for quote in annotated.quotes)


def test_rare_name_in_a_speech_tag_keeps_its_speeches():
    annotated = annotate_paragraphs(
        *["Ann worked all day."] * 10, '"Good evening," said Silas.', '"Come in," said Ann.', *SCENE
    )
    assert [quote.speaker for quote in annotated.quotes][:4] == ["Silas", "Ann"] * 2


def test_rare_name_keeps_the_pronouns_of_its_paragraph():
    history = "Nora was born at sea. She married young. She had one son. Her husband drowned."
    annotated = annotate_paragraphs(*["Tom worked all day."] * 10, history)
    assert [id_ for _, id_ in get_resolved_mentions(annotated)] == ["Nora"] * 3
