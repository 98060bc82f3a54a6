"""Precision, recall and F1 of predicted entities, by exact match of span and type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from novel2graph.ml.tags import LabelledSpan
from novel2graph.training.bio import Sentence

ALL, SEEN, UNSEEN = "all (micro)", "seen in training", "unseen in training"


@dataclass
class EntityScore:
    correct_count: int = 0
    predicted_count: int = 0
    gold_count: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.correct_count / max(1, self.predicted_count)

    @property
    def recall(self) -> float:
        return 100 * self.correct_count / max(1, self.gold_count)

    @property
    def f1(self) -> float:
        return 200 * self.correct_count / max(1, self.predicted_count + self.gold_count)


def score_entities(
    sentences: Sequence[Sentence],
    predictions: Sequence[Sequence[LabelledSpan]],
    train_set: Sequence[Sentence],
) -> dict[str, EntityScore]:
    """Return the scores of `predictions` by type, overall, and by occurrence in `train_set`."""
    seen_forms = {
        sentence.get_surface_form(entity) for sentence in train_set for entity in sentence.names
    }
    labels = {
        entity.label
        for entities in (*predictions, *(s.names for s in sentences))
        for entity in entities
    }
    scores = {group: EntityScore() for group in (*sorted(labels), ALL, SEEN, UNSEEN)}
    for sentence, sentence_predictions in zip(sentences, predictions, strict=True):
        gold, predicted = set(sentence.names), set(sentence_predictions)
        for entity in gold | predicted:
            for group in (
                entity.label,
                ALL,
                SEEN if sentence.get_surface_form(entity) in seen_forms else UNSEEN,
            ):
                scores[group].correct_count += entity in gold and entity in predicted
                scores[group].predicted_count += entity in predicted
                scores[group].gold_count += entity in gold
    return scores


def format_score_table(scores: Mapping[str, EntityScore]) -> str:
    """Return `scores` as a Markdown table with aligned columns."""
    width = max(map(len, scores))
    lines = [
        f"| {'Names':{width}} | Precision | Recall |    F1 | Labelled |",
        f"|-{'-' * width}-|----------:|-------:|------:|---------:|",
    ]
    lines += [
        f"| {group:{width}} | {score.precision:9.1f} | {score.recall:6.1f} | {score.f1:5.1f} "
        f"| {score.gold_count:8} |"
        for group, score in scores.items()
    ]
    return "\n".join(lines)
