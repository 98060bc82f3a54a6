import numpy as np
import pytest

from novel2graph.components.aliases.meetings import TOTALS, list_feature_names, score_meetings
from novel2graph.components.aliases.resolver import build_singletons
from novel2graph.languages.language import load_language
from novel2graph.pipeline import load_pipeline
from novel2graph.readers import book_from_text
from novel2graph.settings import Settings

ENGLISH = load_pipeline(Settings(), "en")
FEATURE_NAMES = np.array(list_feature_names(load_language("en").names.context_words))


def find_meetings(text):
    return build_singletons(ENGLISH.recognize_entities(book_from_text(text))).usage.meetings


def compute_logit(text):
    (terms,) = score_meetings(ENGLISH.aliases.meeting_model, find_meetings(text).columns)
    return terms[TOTALS.index("logit")]


def test_meeting_has_the_words_around_both_names():
    (columns,) = find_meetings("Then Mr. Pell turned to Mr. Crane, frowning.").columns
    expected = {"first-1=then", "first+1=turned", "second-1=to", "second+1=,", "second+2=-ing"}
    assert expected | {"second-3=<name>", "rank_gap=0"} <= set(FEATURE_NAMES[columns])


@pytest.mark.parametrize(
    "text", ["Mr. Pell sat down. Mr. Pell sighed.", f"Mr. Pell{' walked on,' * 120} to Mr. Crane."]
)
def test_repeated_or_distant_names_do_not_meet(text):
    assert len(find_meetings(text).pairs) == 0


@pytest.mark.parametrize(
    "text",
    [
        "Then Mr. Pell turned to Mr. Crane, and smiled.",
        "Then Mr. Pell and Mr. Crane went out together.",
        '"Come in," said Mr. Pell.\n\n"Thank you," replied Mr. Crane.',
    ],
)
def test_interaction_suggests_two_people(text):
    assert compute_logit(text) < 0
