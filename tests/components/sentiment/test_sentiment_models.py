from types import SimpleNamespace

import numpy as np
import pytest

from novel2graph import summarise
from novel2graph.components.sentiment_models import load_sentiment_models
from novel2graph.errors import UsageError
from novel2graph.ml.heads import LABELS
from novel2graph.ml.weights import ModelCard
from novel2graph.training.rows import read_bundled_rows


@pytest.mark.parametrize("task", LABELS)
def test_the_shipped_heads_were_trained_on_the_shipped_rows(models, task):
    rows = read_bundled_rows(task, "en", LABELS[task])
    assert getattr(models, task).labels_by_text == {
        r.text.lower(): LABELS[task].index(r.label) for r in rows
    }


def test_heads_classify_unseen_words(models):
    for head, words in (
        (models.sentiment, ["warm and generous", "spiteful and cruel"]),
        (models.relation, ["embraced her tenderly", "cursed him furiously"]),
        (models.gender, ["the elderly duchess", "the elderly duke"]),
    ):
        assert head.labels_by_text.keys().isdisjoint(words)
        assert list(np.round(list(head.predict_polarities(words, models.encoder).values()))) == [
            1,
            -1,
        ]


def test_weights_for_another_encoder_are_refused(models, tmp_path):
    models.sentiment.save(tmp_path / "sentiment-en.npz", ModelCard("", "", "", {}))
    with pytest.raises(UsageError, match="trained for the encoder minilm, not other"):
        load_sentiment_models(SimpleNamespace(name="other"), directory=tmp_path)


def test_vader_is_refused_for_chinese():
    with pytest.raises(UsageError, match="English only"):
        summarise(text="王平说：“我们回家去吧，天已经黑了。”" * 9, sentiment="vader")
