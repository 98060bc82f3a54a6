import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.errors import UsageError
from novel2graph.ml.tags import LabelledSpan, Passage, decode_tags
from novel2graph.training.bert_names import select_default_model, train_names
from novel2graph.training.bio import Sentence, read_bio
from novel2graph.training.entity_scores import ALL, SEEN, UNSEEN, format_score_table, score_entities
from novel2graph.training.fine_tuning import TrainingConfig


@pytest.fixture
def parse_corpus(tmp_path):
    def parse_text(text, encoding="utf-8"):
        (tmp_path / "corpus.bio").write_bytes(text.encode(encoding))
        return read_bio(tmp_path / "corpus.bio")

    return parse_text


def list_entities(sentence):
    return [(sentence.get_surface_form(name), name.label) for name in sentence.names]


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER I-PER B-PER O B-LOC",
        "I-PER I-PER I-PER B-PER O I-LOC",
        "B-PER I-PER E-PER S-PER O S-LOC",
        "B-PER M-PER E-PER S-PER O S-LOC",
        "B_PER I_PER L_PER U_PER O U_LOC",
    ],
)
def test_tagging_schemes_decode_to_same_spans(tags):
    expected = [(range(3), "PER"), (range(3, 4), "PER"), (range(5, 6), "LOC")]
    assert decode_tags(tags.split()) == expected


def test_consecutive_unprefixed_labels_form_one_span():
    assert decode_tags(["PER", "PER", "LOC", "O"]) == [(range(2), "PER"), (range(2, 3), "LOC")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["O", "B-PER", "I-PER", "E-PER", "S-PER", "B-LOC", "I-LOC"])))
def test_spans_cover_tagged_words_and_round_trip_through_bio(tags):
    names = decode_tags(tags)
    covered = [word for name in names for word in name.words]
    assert covered == [index for index, tag in enumerate(tags) if tag != "O"]
    rewritten = Sentence(Passage("", [None] * len(tags)), names).to_tags()
    assert decode_tags(rewritten) == names


def test_conll_file_with_docstart_and_crlf_is_parsed(parse_corpus):
    first, second = parse_corpus(
        "-DOCSTART- -X- O\r\n\r\nMara NNP B-PER\r\nVoss NNP I-PER\r\nran VBD O\r\n\r\n\r\n"
        "Tarnwick\tNNP\tB-LOC"
    )
    assert first.passage.text == "Mara Voss ran"
    assert list_entities(first) + list_entities(second) == [
        ("Mara Voss", "PER"),
        ("Tarnwick", "LOC"),
    ]
    assert select_default_model([first, second]) == "google-bert/bert-base-cased"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_characters_are_joined_without_spaces(parse_corpus, encoding):
    text = "陆 B-PER\n远 I-PER\n\u3000 O\n走 O\n进 O\n了 O\n房 O\n间 O\n"
    (sentence,) = parse_corpus(text, encoding)
    assert sentence.passage.text == "陆远走进了房间"
    assert list_entities(sentence) == [("陆远", "PER")]
    assert select_default_model([sentence]) == "google-bert/bert-base-chinese"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Mara B-PER\nran\n", "line 2: 'ran' is not a word and a tag"),
        ("Mara,B-PER\n", "line 1"),
        ("Mara ran home.\n", "line 1"),
        ("Mara O\n", "has no names"),
        ("", "has no names"),
    ],
)
def test_invalid_corpus_raises_usage_error(parse_corpus, text, message):
    with pytest.raises(UsageError, match=message):
        parse_corpus(text)


def test_corpora_are_validated_before_training(tmp_path):
    corpus_path, output_directory = tmp_path / "corpus.bio", tmp_path / "out"
    corpus_path.write_text("Mara B-PER\n")
    with pytest.raises(UsageError, match=r"cannot read .*other\.bio"):
        train_names(
            corpus_path, [tmp_path / "other.bio"], TrainingConfig(), output_directory, print
        )
    with pytest.raises(UsageError, match="no names before its last tenth"):
        train_names(corpus_path, [], TrainingConfig(), output_directory, print)
    assert not output_directory.exists()


def test_scores_require_exact_span_and_type(parse_corpus):
    training = parse_corpus("Mara B-PER\nslept O\n")
    test = parse_corpus("Mara B-PER\nmet O\nOwen B-PER\nPell I-PER\nnear O\nTarnwick B-LOC\n")
    predictions = [(0, 1, "PER"), (1, 2, "ORG"), (2, 3, "PER"), (5, 6, "LOC")]
    scores = score_entities(
        test, [[LabelledSpan(range(a, b), label) for a, b, label in predictions]], training
    )
    counts = {
        group: (s.correct_count, s.predicted_count, s.gold_count) for group, s in scores.items()
    }
    assert counts == {
        "LOC": (1, 1, 1),
        "ORG": (0, 1, 0),
        "PER": (1, 2, 2),
        ALL: (2, 4, 3),
        SEEN: (1, 1, 1),
        UNSEEN: (1, 3, 2),
    }
    assert "| all (micro) | 50.0 | 66.7 | 57.1 | 3 |" in " ".join(
        format_score_table(scores).split()
    )
