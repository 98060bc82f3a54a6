"""Gender classification from the words that refer to each character."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from novel2graph.components.component import Component
from novel2graph.components.descriptors import MentionTable
from novel2graph.components.evidence import select_passages
from novel2graph.components.sentiment_models import SentimentModels
from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.languages.language import load_language
from novel2graph.languages.portrayal import GenderEvidence
from novel2graph.model import Character, Evidence, Gender

# The weight of one item of each kind of evidence.
EVIDENCE_WEIGHTS = {
    "name": 1.0,  # MRS. Pell, the Fish-FOOTMAN
    "description": 1.0,  # Ivy was a good GIRL; the WIDOW Pell
    "role": 1.0,  # "Yes, SIR"
    "next pronoun": 0.6,  # Ivy raised HER head
    "address": 1.0,  # “姑娘请坐。”
    "company": 0.5,  # Those listed together are mostly of one gender.
    "pronoun": 0.2,  # Pronoun resolution already used gender, so this is weak evidence.
}
PRIOR_WEIGHT = 3.0  # Of the clustering stage's gender, from titles, given names and pronouns.
USER_WORD_WEIGHT = 25.0  # Relative to other words.
PSEUDOCOUNT = 1.0  # Neutral evidence for every character.
MIN_GENDER_SCORE = 0.4  # Lower magnitudes keep the prior gender.
MIN_WORD_SCORE = 0.9  # Words with lower magnitudes are ignored.
MAX_MENTIONS = 150
MAX_EVIDENCE_COUNT = 60  # Of one kind, for one character.


@dataclass(frozen=True)
class GenderClassifier(
    Component[AnnotatedDocument, Sequence[GenderEvidence], dict[str, float], tuple[Character, ...]]
):
    """Scores the words that refer to each character with the gender head of `models`."""

    models: SentimentModels

    def generate_candidates(self, annotated: AnnotatedDocument) -> Sequence[GenderEvidence]:
        language_evidence = load_language(
            annotated.document.book.language
        ).portrayal.find_gender_evidence(annotated)
        truncated = replace(annotated, mentions=_limit_mentions(annotated))
        return _limit_evidence(
            [
                *_find_mention_evidence(truncated, self.models),
                *_find_description_evidence(truncated, self.models),
                *language_evidence,
            ]
        )

    def score_candidates(
        self, annotated: AnnotatedDocument, candidates: Sequence[GenderEvidence]
    ) -> dict[str, float]:
        scores = self.models.gender.predict_polarities(
            [item.text for item in candidates], self.models.encoder
        )
        return scores | {"female": 1.0, "male": -1.0}

    def decode(
        self,
        annotated: AnnotatedDocument,
        candidates: Sequence[GenderEvidence],
        scores: dict[str, float],
    ) -> tuple[Character, ...]:
        votes = defaultdict(list)
        for item in candidates:
            if abs(score := scores[item.text]) > MIN_WORD_SCORE:
                boost = (
                    USER_WORD_WEIGHT if item.text in self.models.gender.user_labels_by_text else 1
                )
                votes[item.character_id].append(
                    (score * EVIDENCE_WEIGHTS[item.kind] * boost, item.tokens)
                )
        return tuple(
            _decode_gender(annotated, character, votes[character.id])
            for character in annotated.characters
        )


def _decode_gender(
    annotated: AnnotatedDocument, character: Character, votes: Sequence[tuple[float, range]]
) -> Character:
    """Return `character` with the gender from `votes`, or the prior if they are inconclusive."""
    if character.gender == "nonbinary":  # The head scores only female against male.
        return character
    prior = PRIOR_WEIGHT * {"female": 1, "male": -1, "unknown": 0}[character.gender]
    weights = [prior, *(vote for vote, _ in votes)]
    score = sum(weights) / (sum(map(abs, weights)) + PSEUDOCOUNT)
    predicted: Gender = "female" if score > 0 else "male"
    gender = predicted if abs(score) >= MIN_GENDER_SCORE else character.gender
    if gender == "unknown":
        return character
    sign = 1 if gender == "female" else -1
    best = sorted((v for v in votes if v[0] * sign > 0), key=lambda vote: -abs(vote[0]))
    passages = select_passages(annotated.document, (tokens for _, tokens in best))
    if (
        not passages and "introduction" in character.evidence
    ):  # The given name is the only evidence.
        passages = character.evidence["introduction"].passages
    evidence = Evidence(round((1 + score * sign) / 2, 2), passages)
    return replace(character, gender=gender, evidence={**character.evidence, "gender": evidence})


def _limit_mentions(annotated: AnnotatedDocument) -> list[Mention]:
    """Return the first MAX_MENTIONS mentions of each kind for each character in `annotated`."""
    seen = Counter[tuple[str, str]]()
    first = []
    for mention in annotated.mentions:
        seen[mention.character, mention.kind] += 1
        if seen[mention.character, mention.kind] <= MAX_MENTIONS:
            first.append(mention)
    return first


def _find_mention_evidence(
    annotated: AnnotatedDocument, models: SentimentModels
) -> Iterator[GenderEvidence]:
    document, head = annotated.document, models.gender
    rules = load_language(document.book.language).names
    find_words = load_language(document.book.language).portrayal.find_words
    for tokens, character_id, kind, _ in annotated.mentions:
        if kind == "pronoun":
            if (text := document.lower[tokens.start]) in head.labels_by_text:
                yield GenderEvidence(character_id, kind, tokens, text)
        elif kind == "role":
            yield from (
                _build_evidence(annotated, character_id, kind, word)
                for word in list(find_words(document, tokens))[-1:]
            )
        else:
            yield from _find_name_evidence(annotated, character_id, tokens, models)
            if (gender := rules.infer_gender(document, tokens)) != "unknown":
                yield GenderEvidence(character_id, "next pronoun", tokens, gender)


def _find_name_evidence(
    annotated: AnnotatedDocument, character_id: str, name: range, models: SentimentModels
) -> Iterator[GenderEvidence]:
    """Yield the titles and known nouns in `name`. The head never scores a proper name."""
    document, head = annotated.document, models.gender
    is_unknown = annotated.characters_by_id[character_id].gender == "unknown"
    for word in load_language(document.book.language).portrayal.find_words(document, name):
        text = "".join(document.lower[word.start : word.stop]).rpartition("-")[2]
        # The last word of "Mary King" is not evidence, but that of "the Red King" is.
        is_informative = is_unknown or (word.start == name.start and word.stop < name.stop)
        if text in head.user_labels_by_text or (text in head.labels_by_text and is_informative):
            yield GenderEvidence(character_id, "name", name, text)


def _find_description_evidence(
    annotated: AnnotatedDocument, models: SentimentModels
) -> Iterator[GenderEvidence]:
    """Yield the last word of each description in `annotated`, its head noun: "a lady's MAN"."""
    find_words = load_language(annotated.document.book.language).portrayal.find_words
    narrators = {character.id for character in annotated.characters if character.narrator}
    direct = [m for m in annotated.mentions if m.kind == "name" or m.character in narrators]
    traits = frozenset(models.sentiment.traits)
    table = MentionTable.from_document(replace(annotated, mentions=direct), traits)
    for index, phrase in table.find_phrases("called", "is"):
        for word in list(find_words(annotated.document, phrase))[-1:]:
            if word.start not in annotated.mentions_by_token:
                yield _build_evidence(annotated, direct[index].character, "description", word)


def _build_evidence(
    annotated: AnnotatedDocument, character_id: str, kind: str, word: range
) -> GenderEvidence:
    return GenderEvidence(
        character_id, kind, word, "".join(annotated.document.lower[word.start : word.stop])
    )


def _limit_evidence(evidence: Sequence[GenderEvidence]) -> list[GenderEvidence]:
    kinds = defaultdict(list)
    for item in evidence:
        kinds[item.character_id, item.kind].append(item)
    return [item for group in kinds.values() for item in group[:MAX_EVIDENCE_COUNT]]
