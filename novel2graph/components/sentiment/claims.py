"""The passages that show each colour: triggers nominate them, and the passage model decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from novel2graph.components.evidence import compute_reference_probability, select_passages
from novel2graph.components.passages.candidates import Passage, PassageSelector
from novel2graph.components.passages.classifier import PassageClassifier, PassagePrediction
from novel2graph.components.sentiment.triggers import Triggers
from novel2graph.document import AnnotatedDocument
from novel2graph.model import Span

MAX_PASSAGE_COUNT = 125  # For the passage model, in one book.
MAX_CLAIM_COUNT = 50  # Of those that the passage model verifies.
MAX_TRIGGER_COUNT = 20  # For one claim.
# By the number of characters in a claim. Mere politeness often scores 0.65 as good conduct.
MIN_PROBABILITIES = {1: 0.7, 2: 0.5}
MIN_REFERENCE_PROBABILITY = 0.75
RANK_PENALTY = 0.05  # So that of two sure passages, that with the stronger trigger comes first.


class Claim(NamedTuple):
    """That one character or a pair has `polarity`, which `triggers` may show.

    If `is_local`, it holds for some chapters only, and no other passage can show it.
    """

    characters: tuple[str, ...]
    polarity: int
    triggers: Triggers
    is_local: bool = False

    def get_probability(self, prediction: PassagePrediction) -> float:
        """Return the probability that the passage of `prediction` shows this claim."""
        if len(self.characters) > 1:
            label = "warm" if self.polarity > 0 else "hostile"
            return max(prediction.get_feeling(id_)[label] for id_ in self.characters)
        conduct = prediction.get_conduct(self.characters[0])
        if self.polarity > 0:
            return conduct["good"]
        return conduct["villainous"] + conduct["unpleasant"]


@dataclass(frozen=True, eq=False)
class ClaimVerifier:
    """Runs `classifier` on the passages of `annotated`, once each."""

    annotated: AnnotatedDocument
    classifier: PassageClassifier
    predictions: dict[Passage, PassagePrediction] = field(default_factory=dict)

    def generate_passages(self, claim: Claim) -> Iterator[Passage]:
        """Yield the passages of the triggers of `claim` that surely refer to its characters."""
        selector = PassageSelector(self.annotated, self.annotated.characters_by_id)
        for token in claim.triggers.tokens[:MAX_TRIGGER_COUNT].tolist():
            passage = selector.build_conduct_passage(token, claim.characters)
            if passage and self._refers_to(passage, claim.characters):
                yield passage

    def classify_passages(self, passages: Sequence[Passage]) -> None:
        """Add those of `passages` that it lacks to `predictions`."""
        unread = [passage for passage in dict.fromkeys(passages) if passage not in self.predictions]
        if unread:
            results = self.classifier.classify_passages(self.annotated, unread)
            self.predictions.update(zip(unread, results, strict=True))

    def find_evidence(self, claims: Sequence[Claim]) -> list[tuple[Span, ...]]:
        """Return the passages of each of `claims`, which are in descending order of importance.

        A user's word needs no confirmation.
        """
        confirmed = self._confirm_claims(claims)
        evidence = []
        for (_, _, triggers, _), scores in zip(claims, confirmed, strict=True):
            trusted = triggers.select_rows(triggers.is_user_word)
            ranked = [
                *islice(map(range, trusted.starts, trusted.stops, strict=True), MAX_TRIGGER_COUNT),
                *sorted(scores, key=scores.__getitem__, reverse=True),
            ]
            evidence.append(select_passages(self.annotated.document, ranked))
        return evidence

    def _confirm_claims(self, claims: Sequence[Claim]) -> list[dict[range, float]]:
        """Return, for each of `claims`, a score for each passage that shows it.

        Each round reads one more passage for each claim that has none yet.
        """
        queues = dict(enumerate(map(self.generate_passages, claims[:MAX_CLAIM_COUNT])))
        confirmed: list[dict[range, float]] = [{} for _ in claims]
        limit = len(self.predictions) + MAX_PASSAGE_COUNT
        while queues and (budget := limit - len(self.predictions)):
            batch = []
            for index in list(islice(queues, budget)):
                for passage in queues[index]:
                    batch.append((index, passage))
                    if passage not in self.predictions:
                        break
                else:
                    del queues[index]
            self.classify_passages([passage for _, passage in batch])
            for index, passage in batch:
                probability = claims[index].get_probability(self.predictions[passage])
                if probability >= MIN_PROBABILITIES[len(claims[index].characters)]:
                    penalty = RANK_PENALTY * len(confirmed[index])
                    confirmed[index][passage.tokens] = probability - penalty
                    queues.pop(index, None)
        for claim, scores in zip(claims[:MAX_CLAIM_COUNT], confirmed, strict=False):
            if not (scores or claim.is_local):
                scores.update(self._find_incidental_passages(claim))
        return confirmed

    def _find_incidental_passages(self, claim: Claim) -> Iterator[tuple[range, float]]:
        """Yield the tokens and probability of the passages of other claims that show `claim`."""
        characters, threshold = set(claim.characters), MIN_PROBABILITIES[len(claim.characters)]
        for passage, prediction in self.predictions.items():
            if characters <= {passage.a, passage.b}:
                probability = claim.get_probability(prediction)
                if probability >= threshold and self._refers_to(passage, claim.characters):
                    yield passage.tokens, probability

    def _refers_to(self, passage: Passage, characters: Sequence[str]) -> bool:
        return all(
            compute_reference_probability(self.annotated, passage.tokens, character)
            >= MIN_REFERENCE_PROBABILITY
            for character in characters
        )
