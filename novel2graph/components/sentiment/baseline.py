"""The baseline: VADER's mean score of the sentences that name a character, or both of a pair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from novel2graph.components.component import Component
from novel2graph.components.evidence import select_passages
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.document import AnnotatedDocument
from novel2graph.model import Character, Evidence, Relation

MAX_SENTENCE_LENGTH = 150  # Tokens. VADER's run time is quadratic in the length.
_ASCII_QUOTES = str.maketrans("‘’“”", "''\"\"")  # Its lexicon has "don't" with an ASCII apostrophe.


SentenceIndex = Mapping[str, set[int]]  # The sentences that mention each character.


@dataclass(frozen=True)
class VaderSentimentClassifier(
    Component[DescribedDocument, SentenceIndex, Mapping[int, float], AnnotatedDocument]
):
    def generate_candidates(self, described: DescribedDocument) -> SentenceIndex:
        annotated = described.annotated
        sentences: defaultdict[str, set[int]] = defaultdict(set)
        for mention in annotated.mentions:
            sentences[mention.character].add(
                annotated.document.sentence_indices[mention.tokens.start]
            )
        return sentences

    def score_candidates(
        self, described: DescribedDocument, candidates: SentenceIndex
    ) -> Mapping[int, float]:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        document, analyser = described.annotated.document, SentimentIntensityAnalyzer()
        texts = {
            index: document.get_text(document.sentences[index][:MAX_SENTENCE_LENGTH]).translate(
                _ASCII_QUOTES
            )
            for index in set[int]().union(*candidates.values())
        }
        return {index: analyser.polarity_scores(text)["compound"] for index, text in texts.items()}

    def decode(
        self, described: DescribedDocument, candidates: SentenceIndex, scores: Mapping[int, float]
    ) -> AnnotatedDocument:
        annotated, document = described.annotated, described.annotated.document

        def compute_mean(sentences: Sequence[int]) -> float | None:
            return round(fmean(scores[n] for n in sentences), 2) + 0.0 if sentences else None

        def set_sentiment[T: (Character, Relation)](record: T, sentences: Sequence[int]) -> T:
            if (sentiment := compute_mean(sentences)) is None:
                return record
            ranked = sorted(sentences, key=scores.__getitem__, reverse=sentiment >= 0)
            passages = select_passages(document, (document.sentences[n] for n in ranked))
            evidence = {"sentiment": Evidence(round((1 + abs(sentiment)) / 2, 2), passages)}
            return replace(record, sentiment=sentiment, evidence={**record.evidence, **evidence})

        def decode_relation(relation: Relation) -> Relation:
            shared = sorted(candidates[relation.source] & candidates[relation.target])
            by_chapter = defaultdict(list)
            for index in shared:
                by_chapter[document.get_chapter_index(document.sentences[index].start)].append(
                    index
                )
            episodes = tuple(
                replace(episode, sentiment=compute_mean(by_chapter[episode.chapter]))
                for episode in relation.episodes
            )
            return set_sentiment(replace(relation, episodes=episodes), shared)

        return replace(
            annotated,
            characters=[set_sentiment(c, sorted(candidates[c.id])) for c in annotated.characters],
            relations=list(map(decode_relation, annotated.relations)),
        )
