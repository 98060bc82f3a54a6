import pytest
from components.scenes import annotate_paragraphs, attribute_speakers
from hypothesis import given, settings
from hypothesis import strategies as st


def test_two_quotations_in_one_paragraph_have_two_speakers():
    assert attribute_speakers('"So what?" said Owen. "So this," said Ivy.') == ["Owen", "Ivy"]


def test_apostrophe_does_not_close_single_quoted_speech():
    assert attribute_speakers("'I don't know,' said Ann. Tom didn't.") == ["Ann"]


def test_a_quoted_name_is_not_speech():
    assert attribute_speakers('Ann knew a man called "Stumpy" once.') == []


@pytest.mark.parametrize(
    "line",
    [
        '"Go home," said Ann to Tom.',
        "“Go home,” Ann told Tom.",
        '"Go home!" Ann says, and Tom goes.',
        '"Go home," smiled poor Ann, when Tom came.',
        'When Tom had finished, Ann said, "Go home."',
        'Ann, seeing that Tom was tired, said: "Go home."',
        'Ann turned to Tom and said:\n\n"Go home."',
        'Tom came in. Ann looked up. "Go home," she said.',
    ],
)
def test_speaker_is_found_in_each_tag_pattern(line):
    assert attribute_speakers(line) == ["Ann"]


def test_untagged_turns_alternate():
    annotated = annotate_paragraphs(
        '"Is the ferry in?" asked Ann.',
        '"Not yet," said Owen.',
        '"When will it come?"',
        '"At noon, if the wind holds."',
        '"And if it drops?"',
        '"Then we walk."',
    )
    pairs = [(quote.speaker, quote.hearer) for quote in annotated.quotes]
    assert pairs == [("Ann", "Owen"), ("Owen", "Ann")] * 3


def test_later_tag_resolves_earlier_turns():
    assert attribute_speakers(
        "Owen and Tom sat on the wall.",
        '"Is the ferry in?"',
        '"Not yet."',
        '"When will it come?" asked Tom.',
        '"At noon," said Owen.',
    ) == ["Tom", "Owen", "Tom", "Owen"]


def test_vocative_predicts_next_speaker():
    assert attribute_speakers(
        '"It is late," said Tom.',
        '"It is not," said Owen.',
        '"What do you think, Silas?" asked Tom.',
        '"I think you are both fools."',
    ) == ["Tom", "Owen", "Tom", "Silas"]


def test_action_beat_identifies_speaker():
    assert attribute_speakers(
        "Owen, Silas and Tom waited by the gate.",
        'Owen shook his head. "It will never open."',
        'Silas drew the key from his boot. "It might."',
        '"Where did you get that?" Tom stared at the key.',
        'Silas shrugs. "I found it."',
        'Owen laughed. "You stole it."',
    ) == ["Owen", "Silas", "Tom", "Silas", "Owen"]


def test_a_speech_over_several_paragraphs_has_one_speaker():
    assert attribute_speakers(
        '"Tell me all," said Tom.',
        '"It began in May," said Ann. "The river rose.',
        '"By June the mill was gone.',
        '"And so we left."',
        '"I am sorry for it."',
    ) == ["Tom", "Ann", "Ann", "Ann", "Ann", "Tom"]


def test_role_noun_resolves_by_title_or_surname():
    assert attribute_speakers(
        "Dr. Crane came at six. Mrs. Pell and Tom took him up to Ivy Pell.",
        '"I am quite well," said Ivy Pell.',
        '"You are not," said her mother.',
        '"Let me be the judge," said the doctor.',
    ) == ["Ivy Pell", "Mrs. Pell", "Dr. Crane"]


def test_indefinite_subject_has_no_speaker():
    assert attribute_speakers(
        '"Which way is the mill?" asked Ann.', '"Over the hill," said a boy.', '"Thanks," said Ann.'
    ) == ["Ann", None, "Ann"]


def test_the_labels_of_a_play_are_its_speakers():
    annotated = annotate_paragraphs(
        "Enter Ann and Owen.",
        "ANN. Is the ferry in?",
        "OWEN. Not yet. [He sits.] We must wait.",
        "ANN [rising]. Then I shall swim.",
        "FERRYMAN. All aboard, all aboard!",
        "[Exit Owen.]",
        "OWEN. I forgot my hat.",
        "FERRYMAN. Be quick about it.",
    )
    text, names = annotated.document.book.text, {c.id: c.name for c in annotated.characters}
    assert [(names[q.speaker], text[q.start : q.end]) for q in annotated.quotes] == [
        ("Ann", "Is the ferry in?"),
        ("Owen", "Not yet."),
        ("Owen", "We must wait."),
        ("Ann", "Then I shall swim."),
        ("Ferryman", "All aboard, all aboard!"),
        ("Owen", "I forgot my hat."),
        ("Ferryman", "Be quick about it."),
    ]


FRAGMENTS = [
    '"',
    '"',
    "“",
    "”",
    "'",
    ",",
    ".",
    "?",
    ":",
    "[",
    "\n\n",
    "\n\n",
    "said",
    "I",
    "she",
    "her",
]
FRAGMENTS += ["you", "the", "doctor", "mother", "Ann", "Tom", "'s", "Dear", "my", "ANN."]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40))
def test_random_text_yields_consistent_annotations(fragments):
    annotated = annotate_paragraphs("It rained all day.", " ".join(fragments))
    assert [(q.start, q.end) for q in annotated.quotes] == list(
        map(annotated.document.get_span, annotated.document.quotes)
    )
    participants = {q.speaker for q in annotated.quotes} | {q.hearer for q in annotated.quotes}
    assert (participants - {None}) | {m.character for m in annotated.mentions} <= set(
        annotated.characters_by_id
    )
    assert all(q.speaker != q.hearer for q in annotated.quotes if q.speaker)
    tokens = [token_index for mention in annotated.mentions for token_index in mention.tokens]
    assert tokens == sorted(set(tokens))


def test_tagged_speaker_is_more_probable_than_untagged_speaker():
    annotated = annotate_paragraphs(
        "Ann met Owen. She had his hat.",
        '"Is the ferry in?" asked Ann.',
        '"Not yet."',
    )
    tagged, untagged = annotated.quote_probabilities
    assert 1 >= tagged.speaker > untagged.speaker > 0
    assert all(m.probability == 1 for m in annotated.mentions if m.kind == "name")
    assert all(0.5 < m.probability <= 1 for m in annotated.mentions if m.kind == "pronoun")
