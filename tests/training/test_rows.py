import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.errors import UsageError
from novel2graph.ml.heads import LABELS
from novel2graph.training.rows import Row, read_bundled_rows, read_rows

SENTIMENTS = LABELS["sentiment"]
EXPECTED = [Row("zorbish", "negative"), Row("naïve", "neutral")]


def write_and_read_rows(directory, content, label=None):
    path = directory / "rows.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_rows(path, SENTIMENTS, label)


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nzorbish,negative\nnaïve,neutral",
        "zorbish,negative\nnaïve,neutral\n",
        "word,sentiment\nzorbish,negative\nnaïve,neutral\n",
        "sep=;\r\nText;Label\r\nzorbish;Negative\r\n;\r\nnaïve;NEUTRAL\r\n",
        "My words,,\n,,\nnote,label,text\nmade up,negative,zorbish\n,neutral,naïve\n",
        'text , label\r"zorbish", negative \rnai\u0308ve, "neutral"\r',
        "zorbish，negative\nnaïve，neutral",
        "text\tlabel\nzorbish\tnegative\nnaïve\tneutral\n".encode("utf-16"),
        "text,label\nzorbish,negative\nnaïve,neutral\n".encode("utf-8-sig"),
        "text,label\nzorbish,negative\nnaïve,neutral\n".encode("cp1252"),
    ],
)
def test_csv_dialects_and_encodings_parse_identically(tmp_path, content):
    assert write_and_read_rows(tmp_path, content) == EXPECTED


@pytest.mark.parametrize(("word", "encoding"), [("naïve", "cp1252"), ("善良", "gbk")])
def test_single_word_list_in_legacy_encoding_is_decoded(tmp_path, word, encoding):
    assert write_and_read_rows(tmp_path, word.encode(encoding), "positive") == [
        Row(word, "positive")
    ]


def test_list_splits_words_on_commas_but_not_phrases(tmp_path):
    rows = write_and_read_rows(tmp_path, "word\nsly,\n\nmean, cold\nsmiled, then bit\n", "Negative")
    assert [row.text for row in rows] == ["sly", "mean", "cold", "smiled, then bit"]
    assert {row.label for row in rows} == {"negative"}


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        (
            'text,label\n\n"two\nlines",neutral\nsly,negtive\n',
            None,
            "line 5: 'negtive' is not a label",
        ),
        ("sly,bad\nkind,positive\n", None, "line 1: 'bad' is not a label"),
        ("text,label\nsly\n", None, "line 2: '' is not a label"),
        ("text,label\n,positive\n", None, "line 2: a label has no text"),
        (
            "sly,negative\nSly,positive\n",
            None,
            "line 2: 'Sly' is positive here and negative on line 1",
        ),
        ("sly\nmean\n", None, "with --label"),
        ("sly,negative\n", "positive", "Leave out --label"),
        ("sly\n", "bad", "Use negative, neutral or positive"),
        ("text,label\n", None, "has no rows"),
        ("", "positive", "has no rows"),
        (
            b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xa4\x8f\x00\x00",
            None,
            "Save it as CSV",
        ),
    ],
)
def test_invalid_file_error_reports_line_and_fix(tmp_path, content, label, message):
    with pytest.raises(UsageError, match=message):
        write_and_read_rows(tmp_path, content, label)


def test_missing_file_error_includes_path(tmp_path):
    with pytest.raises(UsageError, match=r"cannot read .*none\.csv"):
        read_rows(tmp_path / "none.csv", SENTIMENTS)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.dictionaries(
        st.from_regex(r"""[a-z][a-z,;|"']{0,5}( [a-z]{1,3})?""", fullmatch=True),
        st.sampled_from(SENTIMENTS),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
)
def test_csv_writer_output_round_trips(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("text", "label"), *rows.items()])
    assert write_and_read_rows(tmp_path_factory.getbasetemp(), text.getvalue()) == list(
        rows.items()
    )


@pytest.mark.parametrize("task", LABELS)
def test_bundled_rows_are_unique(task):
    texts = [row.text.lower() for row in read_bundled_rows(task, "en", LABELS[task])]
    assert len(texts) == len(set(texts)) > 500
