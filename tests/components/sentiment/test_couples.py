from dataclasses import replace

import pytest

from novel2graph.components.sentiment.couples import clear_past_hostility
from novel2graph.model import Episode, Evidence, Relation, get_polarity


@pytest.mark.parametrize(
    ("kinds", "last_sentiment", "expected"),
    [(("lover",), 0.4, 0), (("spouse",), 0.0, 0), (("spouse",), -0.5, -1), (("cousin",), 0.4, -1)],
)
def test_couple_is_hostile_only_if_it_ends_so(annotate_text, kinds, last_sentiment, expected):
    episodes = (Episode(0, 3.0, -0.6), Episode(1, 1.0, last_sentiment))
    relation = Relation("Ivy", "Owen", 4.0, -0.5, kinds, episodes, {"sentiment": Evidence(0.6)})
    annotated = annotate_text("Ivy met Owen.", {"Ivy": "female", "Owen": "male"})
    (result,) = clear_past_hostility(replace(annotated, relations=[relation])).relations
    mean = sum(episode.weight * episode.sentiment for episode in result.episodes) / 4
    assert get_polarity(result.sentiment) == get_polarity(mean) == expected
    assert ("sentiment" in result.evidence) == bool(expected)
