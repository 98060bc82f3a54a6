"""The three steps that every fitted component takes."""

from abc import ABC, abstractmethod


class Component[Input, Candidates, Scores, Output](ABC):
    """Generates candidates, scores them with a replaceable model, and decodes the scores.

    An implementation is a frozen dataclass whose fields are its models and settings, so that its
    `repr` identifies its behaviour in a cache key.
    """

    @abstractmethod
    def generate_candidates(self, document: Input) -> Candidates:
        """Return everything in `document` that may be part of the output."""

    @abstractmethod
    def score_candidates(self, document: Input, candidates: Candidates) -> Scores:
        """Return the model's scores for `candidates`."""

    @abstractmethod
    def decode(self, document: Input, candidates: Candidates, scores: Scores) -> Output:
        """Return the best output that `scores` and the constraints of the task allow."""

    def generate_and_score(self, document: Input) -> tuple[Candidates, Scores]:
        """Return the candidates in `document` and their scores."""
        candidates = self.generate_candidates(document)
        return candidates, self.score_candidates(document, candidates)

    def run(self, document: Input) -> Output:
        """Return the output for `document`."""
        return self.decode(document, *self.generate_and_score(document))
