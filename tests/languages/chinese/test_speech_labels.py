import random
import re

from novel2graph.training.chinese_speech_labels import mask_names

NAMES = {"来了": "韩峤", "请坐": "沈朗"}


def test_masked_text_hides_tags_and_keeps_their_speakers_as_labels(annotate_text):
    text = "韩峤道：“来了。”沈朗笑道：“请坐。”" * 20
    discourse, excerpt = mask_names(annotate_text(text, men="韩峤 沈朗"), random.Random(0))
    entities = discourse.references.entities
    quotes = entities.document.quotes
    assert len(quotes) == 40
    assert entities.document.words.count("道") < 40
    assert [excerpt.speakers[quote.start] for quote in quotes] == [
        NAMES[entities.document.get_text(quote[1:3])] for quote in quotes
    ]


def test_masked_text_moves_some_tags_after_their_quotations_as_beats(annotate_text):
    text = "韩峤道：“来了。”沈朗笑道：“请坐。”" * 40
    discourse, _ = mask_names(annotate_text(text, men="韩峤 沈朗"), random.Random(0))
    entities = discourse.references.entities
    beats = re.findall(r"“(..)。”(韩峤|沈朗)。\n", entities.document.book.text)
    assert beats
    assert all(NAMES[words] == name for words, name in beats)
    assert all(entities.document.get_text(m.tokens) == m.character for m in entities.mentions)
