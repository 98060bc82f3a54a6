from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.tokenization import MAX_SENTENCE_LENGTH, tokenize_book
from novel2graph.languages.english.prose import find_sentence_starts
from novel2graph.languages.language import load_language
from novel2graph.model import Book, Chapter, Span


def build_document(*paragraphs):
    spans, start = [], 0
    for paragraph in paragraphs:
        spans.append(Span(start, start + len(paragraph)))
        start += len(paragraph) + 2
    text = "\n\n".join(paragraphs)
    return tokenize_book(Book("", None, "en", text, (Chapter("", 0, len(text)),), tuple(spans)))


def extract_quotations(*paragraphs):
    document = build_document(*paragraphs)
    return [document.get_text(quote) for quote in document.quotes]


def test_tokens_are_normalized():
    document = build_document("Mr. d’Arblay _didn’t_ see One-Eye’s hat--or Kel'Doran's.")
    assert " ".join(document.words) == "Mr. d'Arblay did n't see One-Eye 's hat — or Kel'Doran 's ."


def test_titles_initials_and_tags_do_not_end_sentence():
    document = build_document('"Who?" said he. Dr. J. Pell left. “Go!” It rained.')
    sentences = [document.get_text(sentence) for sentence in document.sentences]
    assert sentences == ['"Who?" said he.', "Dr. J. Pell left.", "“Go!”", "It rained."]


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "«»", "„“", ("``", "''")])
def test_each_quotation_mark_style_is_detected(marks):
    first, second = (f"{marks[0]}{words}{marks[1]}" for words in ("So what?", "So this,"))
    assert extract_quotations(f"{first} said Owen. {second} said Ivy.") == [first, second]


@pytest.mark.parametrize(
    ("paragraph", "speech"),
    [
        ("'I don't know,' said Ann. Tom didn't.", ["'I don't know,'"]),
        ("'The boys' hats are goin' cheap,' he said.", ["'The boys' hats are goin' cheap,'"]),
        ("'Give 'em here,' said Ann.", ["'Give 'em here,'"]),
        ('"Hush," said a man called "Stumpy" to us.', ['"Hush,"']),
        ("\"He said 'no' to me,\" said Ann.", ["\"He said 'no' to me,\""]),
        ("—Come in, said Ann. The door is open.", ["—Come in,", "The door is open."]),
    ],
)
def test_quotation_detection_ignores_apostrophes_and_names(paragraph, speech):
    assert extract_quotations(paragraph) == speech


def test_multi_paragraph_quotation_is_marked_continued():
    document = build_document('"It began in May.', '"It ended in June," said Ann.', '"Did it?"')
    assert len(document.quotes) == 3
    assert document.continued_quotes == {1}


def test_long_sentence_is_split_at_max_length():
    assert max(map(len, build_document("and so on " * 500).sentences)) == MAX_SENTENCE_LENGTH


FRAGMENTS = [
    *"\"'“”‘’«»—.,!?_ \n",
    " ",
    " ",
    "Mr.",
    "Ann",
    "said",
    "n't",
    "'s",
    "I",
    "--",
    "é",
    "林",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), max_size=4))
def test_offsets_are_in_range_and_in_order(paragraphs):
    document = build_document(*paragraphs)
    offsets = [
        token_index
        for token in zip(document.starts, document.ends, strict=True)
        for token_index in token
    ]
    assert offsets == sorted(offsets)
    assert all(0 <= token_index <= len(document.book.text) for token_index in offsets)
    assert [token_index for sentence in document.sentences for token_index in sentence] == list(
        range(len(document.words))
    )
    assert all(one.stop <= other.start for one, other in pairwise(document.quotes))
    assert all(
        document.paragraph_indices[q[0]] == document.paragraph_indices[q[-1]]
        for q in document.quotes
    )


@pytest.mark.parametrize(
    "marked",
    [
        '"Who?" said he. |"Mr. J. Pell." |It was I. |(So it was.) |_Was_ he?',
        "I can do nothing . . . here. . . . Well... No. |“Go!” |‘Why?’ she asked.",
        "It cost 3.50, i.e. too much! |12 came. |H’m. |Yes?! |No.",
    ],
)
def test_sentences_start_at_the_bars(marked):
    sentences = marked.split("|")
    expected = list(accumulate(map(len, sentences[:-1])))
    assert list(find_sentence_starts("".join(sentences))) == expected


@settings(derandomize=True, deadline=None)
@given(
    language=st.sampled_from(["en", "zh"]),
    paragraphs=st.lists(
        st.lists(st.sampled_from([*" \n\t\x0c\u3000.,'_-甲", "Mr", "do", "n't", "s"])).map("".join)
    ),
)
def test_tokens_equal_the_matches_in_whole_paragraphs(language, paragraphs):
    starts = list(accumulate((len(paragraph) + 2 for paragraph in paragraphs), initial=0))
    spans = tuple(Span(start, stop - 2) for start, stop in pairwise(starts))
    text = "\n\n".join(paragraphs)
    document = tokenize_book(Book("", None, language, text, (Chapter("", 0, len(text)),), spans))
    pattern = load_language(language).prose.token_pattern
    expected = [[match.span() for match in pattern.finditer(text, *span)] for span in spans]
    assert [
        [(document.starts[token], document.ends[token]) for token in paragraph]
        for paragraph in document.paragraphs
    ] == list(filter(None, expected))
