"""Lexical preselection of the passages that are worth an encoder pass."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from novel2graph.document import NARRATION, AnnotatedDocument, Document, Mention
from novel2graph.languages.language import load_language
from novel2graph.languages.passages import PassageRules
from novel2graph.model import Span

MAX_PASSAGE_LENGTH = 48  # In words, as are the distances: see `PassageRules.tokens_per_word`.
MIN_PASSAGE_LENGTH = 8
MAX_PARTICIPANT_DISTANCE = 22
MAX_ATTRIBUTE_DISTANCE = 10
SPEAKER_DISTANCE, ADDRESSEE_DISTANCE = 6, 8  # From any token of their quotation.
SENTENCE_BOUNDARY_DISTANCE = 6
HALF_PRIORITY_DISTANCE = 8
MAX_RELATION_PARTICIPANTS = 3
# Priority factors, from the rates of positive labels in the training passages.
THIRD_PARTY_FACTOR, UNMENTIONED_FACTOR, NARRATED_PAIR_FACTOR = 0.3, 0.5, 1.6


class Passage(NamedTuple):
    """The `tokens` that the model reads, about the characters with the IDs `a` and `b`.

    `trigger` is the token that selected the passage, and `attribute` a trait or role phrase that
    may be `a`'s. `priority` ranks the candidates of one selector, the most promising highest.
    """

    tokens: range
    a: str
    b: str | None
    trigger: int
    attribute: range | None = None
    priority: float = 0

    def get_sentence_span(self, document: Document) -> Span:
        """Return the span of `document` to quote: the whole sentences that contain `tokens`."""
        first, last = document.get_sentence(self.tokens[0]), document.get_sentence(self.tokens[-1])
        return document.get_span(range(first.start, last.stop))


class Participant(NamedTuple):
    """A character near a trigger. `tokens` is the nearest mention, or else the trigger."""

    distance: float
    character: str
    tokens: range
    is_mentioned: bool = True  # False for a speaker or addressee.


@dataclass(frozen=True)
class PassageSelector:
    """Finds the candidate passages of `annotated` about the `characters` IDs, in book order."""

    annotated: AnnotatedDocument
    characters: Container[str]

    @property
    def rules(self) -> PassageRules:
        return load_language(self.annotated.document.book.language).passages

    def find_relation_passages(self, tokens: Container[int] | None = None) -> list[Passage]:
        """Return the passages where two characters are near a kinship, romance or service word.

        Given `tokens`, only the words among them count.
        """
        priors, passages = self.rules.relation_words, []
        for trigger, word in self._find_triggers(priors):
            if tokens is not None and trigger not in tokens:
                continue
            participants = [
                each
                for each in self._find_participants(trigger, self._get_context(trigger))
                if not self.rules.is_bystander(self.annotated, each.tokens, trigger)
            ]
            for pair in combinations(participants[:MAX_RELATION_PARTICIPANTS], 2):
                distance = sum(participant.distance for participant in pair)
                priority = priors[word] * _compute_decay(distance)
                if _is_about_third_party(trigger, pair):
                    priority *= THIRD_PARTY_FACTOR
                passages.append(self._build_passage(trigger, pair, priority))
        return _deduplicate(passages)

    def find_conduct_passages(self) -> list[Passage]:
        """Return a passage for each sentence with a character near a conduct or feeling word."""
        document, strengths = self.annotated.document, self.rules.conduct_words
        passages = []
        triggers: dict[range, dict[int, float]] = {}
        for token, word in self._find_triggers(strengths):
            sentence = document.get_sentence(token)
            triggers.setdefault(sentence, {})[token] = strengths[word]
        for sentence, weights in triggers.items():
            trigger = max(weights, key=weights.__getitem__)
            if participants := self._find_participants(trigger, sentence)[:2]:
                passage = self._build_passage(trigger, participants, 0)
                total = sum(weights.get(token, 0) for token in passage.tokens)
                priority = (weights[trigger] + total) / 2 * _compute_decay(participants[0].distance)
                if not participants[0].is_mentioned:
                    priority *= UNMENTIONED_FACTOR
                elif passage.b is not None and document.quote_indices[trigger] == NARRATION:
                    priority *= NARRATED_PAIR_FACTOR
                passages.append(passage._replace(priority=priority))
        return passages

    def build_conduct_passage(self, trigger: int, required: Collection[str]) -> Passage | None:
        """Return the passage at `trigger` about the `required` IDs, or None if one is absent.

        A single required character is paired with the nearest other one in the sentence.
        """
        nearby = self._find_participants(trigger, self.annotated.document.get_sentence(trigger))
        nearby.sort(key=lambda participant: participant.character not in required)
        if sum(participant.character in required for participant in nearby) < len(required):
            return None
        return self._build_passage(trigger, nearby[:2], 0)

    def build_attribute_passage(self, head: int, phrase: range, mention: Mention) -> Passage:
        """Return the passage that asks whether `phrase`, with the token `head`, fits `mention`."""
        participant = Participant(0, mention.character, mention.tokens)
        return self._build_passage(head, [participant], 0, phrase)

    def find_trait_passages(self, traits: Collection[str]) -> list[Passage]:
        """Return the passages where a character is near one of the lower-case words `traits`."""
        phrases = ((t, self.get_word_tokens(t, word)) for t, word in self._find_triggers(traits))
        return list(self._find_attribute_passages(phrases))

    def get_word_tokens(self, start: int, word: str) -> range:
        """Return the tokens of the use of `word` that begins at the token `start`."""
        return range(start, start + (1 if word.isascii() else len(word)))

    def find_role_passages(self) -> list[Passage]:
        """Return the passages where a character is near an occupation or role phrase."""
        return list(self._find_attribute_passages(self.rules.find_role_phrases(self.annotated)))

    def _find_triggers(self, words: Collection[str]) -> Iterator[tuple[int, str]]:
        """Yield the first token and the word of each use of `words`, unless it ends a name."""
        for token, word in self.rules.find_words(self.annotated.document, words).items():
            mention = self.annotated.mentions_by_token.get(token)
            if not (mention and mention.kind == "name" and token > mention.tokens.start):
                yield token, word

    def _count_tokens(self, word_count: int) -> int:
        return round(word_count * self.rules.tokens_per_word)

    def _find_attribute_passages(self, phrases: Iterable[tuple[int, range]]) -> Iterator[Passage]:
        for head, phrase in phrases:
            sentence = self.annotated.document.get_sentence(head)
            for participant in self._find_participants(head, sentence, phrase)[:2]:
                if participant.distance <= MAX_ATTRIBUTE_DISTANCE:
                    priority = _compute_decay(participant.distance)
                    yield self._build_passage(head, [participant], priority, phrase)

    def _get_context(self, token: int) -> range:
        """Return the sentence of `token` with the adjacent ones of its paragraph."""
        document = self.annotated.document
        sentence = document.get_sentence(token)
        paragraph = document.paragraphs[document.paragraph_indices[token]]
        return range(
            document.get_sentence(max(paragraph.start, sentence.start - 1)).start,
            document.get_sentence(min(paragraph.stop - 1, sentence.stop)).stop,
        )

    def _find_participants(
        self, trigger: int, context: range, phrase: range | None = None
    ) -> list[Participant]:
        """Return the characters in `context`, the nearest to `trigger` or its `phrase` first.

        A mention elsewhere in `phrase` is an owner ("HIS valet"), and is ignored.
        """
        document, mentions = self.annotated.document, self.annotated.mentions_by_token
        sentence, trigger_tokens = document.get_sentence(trigger), range(trigger, trigger + 1)
        phrase = phrase or trigger_tokens
        radius, scale = self._count_tokens(MAX_PARTICIPANT_DISTANCE), self.rules.tokens_per_word
        start = max(context.start, trigger - radius)
        candidates = [
            Participant(
                max(phrase.start - token, token - phrase[-1], 0) / scale
                + SENTENCE_BOUNDARY_DISTANCE * (token not in sentence),
                mentions[token].character,
                mentions[token].tokens,
            )
            for token in range(start, min(context.stop, trigger + radius + 1))
            if token in mentions and (token == trigger or token not in phrase)
        ]
        if (quote_index := document.quote_indices[trigger]) != NARRATION:
            quote = self.annotated.quotes[quote_index]
            roles = (SPEAKER_DISTANCE, quote.speaker), (ADDRESSEE_DISTANCE, quote.hearer)
            candidates += [Participant(d, c, trigger_tokens, False) for d, c in roles if c]
        nearest: dict[str, Participant] = {}
        for candidate in sorted(candidates, key=lambda candidate: candidate.distance):
            if candidate.character in self.characters:
                nearest.setdefault(candidate.character, candidate)
        return list(nearest.values())

    def _build_passage(
        self,
        trigger: int,
        participants: Iterable[Participant],
        priority: float,
        attribute: range | None = None,
    ) -> Passage:
        ordered = sorted(participants, key=lambda participant: participant.tokens.start)
        required = [attribute or range(trigger, trigger + 1), *(p.tokens for p in ordered)]
        core = range(min(r.start for r in required), max(r.stop for r in required))
        b = ordered[1].character if len(ordered) > 1 else None
        return Passage(
            self._expand_core(core), ordered[0].character, b, trigger, attribute, priority
        )

    def _expand_core(self, core: range) -> range:
        """Return the sentences of `core`, cropped at clause delimiters if they are too long."""
        document = self.annotated.document
        start, stop = document.get_sentence(core[0]).start, document.get_sentence(core[-1]).stop
        max_length = self._count_tokens(MAX_PASSAGE_LENGTH)
        if stop - start < self._count_tokens(MIN_PASSAGE_LENGTH):
            context = self._get_context(start)
            for tokens in (range(context.start, stop), range(start, max(stop, context.stop))):
                if stop - start < len(tokens) <= max_length:
                    return tokens
        if stop - start <= max_length:
            return range(start, stop)
        spare = max(0, max_length - len(core))
        left = max(start, core.start - max(spare // 2, spare - (stop - core.stop)))
        right = min(stop, core.stop + spare - (core.start - left))
        delimiters, words = self.rules.clause_delimiters, document.words
        if left > start:
            left = next((t + 1 for t in range(left, core.start) if words[t] in delimiters), left)
        if right < stop:
            reverse = range(right - 1, core.stop - 1, -1)
            right = next((t for t in reverse if words[t] in delimiters), right)
        return range(left, right)


def limit_passages(
    passages: Iterable[Passage],
    max_count: int,
    get_group: Callable[[Passage], Hashable] = lambda passage: frozenset((passage.a, passage.b)),
) -> list[Passage]:
    """Return the best `max_count` of `passages` in book order, spread over the groups.

    The priority of a group's n-th best passage is divided by the square root of n, so that the
    main pair does not take the whole budget.
    """
    counts: Counter[Hashable] = Counter()
    ranked = []
    for passage in sorted(passages, key=lambda passage: -passage.priority):
        counts[group := get_group(passage)] += 1
        ranked.append((passage.priority / counts[group] ** 0.5, passage))
    ranked.sort(key=lambda item: -item[0])
    return sorted((passage for _, passage in ranked[:max_count]), key=lambda p: p.trigger)


def _is_about_third_party(trigger: int, pair: Sequence[Participant]) -> bool:
    """Return whether `trigger` is like "my UNCLE is out", and unlike "UNCLE Tom is out"."""
    mentioned = [participant.tokens for participant in pair if participant.is_mentioned]
    is_named = any(tokens.start - 1 <= trigger < tokens.stop for tokens in mentioned)
    return len(mentioned) < len(pair) and not is_named


def _compute_decay(distance: float) -> float:
    return HALF_PRIORITY_DISTANCE / (HALF_PRIORITY_DISTANCE + distance)


def _deduplicate(passages: Iterable[Passage]) -> list[Passage]:
    """Return the highest-priority item of `passages` for each range and pair, in book order."""
    ascending = sorted(passages, key=lambda passage: passage.priority)
    best = {(p.tokens, frozenset((p.a, p.b))): p for p in ascending}
    return sorted(best.values(), key=lambda passage: passage.trigger)
