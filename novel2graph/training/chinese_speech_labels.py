"""Speaker and pronoun labels for Chinese: model-labelled passages, and text with names hidden.

Most Chinese speech has an explicit tag. Deleting the tag, turning it into an action beat, or
replacing a repeated name by a pronoun, gives an example whose answer is known.
"""

import csv
import random
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.document import NARRATION, EntitySpan, Mention, ResolvedEntities
from novel2graph.files import TRAINING_DATA
from novel2graph.languages.chinese.clauses import NOUNS, PLURAL_NOUNS, get_syntactic_role
from novel2graph.languages.chinese.names.cues import has_feminine_pronoun
from novel2graph.languages.chinese.names.parts import TITLES, parse_name
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.speech import is_role_phrase
from novel2graph.training.annotations import NON_CHARACTER, Annotation
from novel2graph.training.novels import tokenize_lines
from novel2graph.training.speech_corpus import LabelledNovel
from novel2graph.training.speech_labels import LabelledExcerpt

CONTEXT_LENGTH = 2000  # Characters kept before a labelled token.
MASKED_LENGTH = 50_000  # Characters of a book in which names are hidden.
MAX_ANTECEDENT_DISTANCE = 100  # Characters from a hidden name to the last use of it.
MAX_TURN_GAP = 20  # Characters between two turns of one exchange.
# The share of tags that are hidden, by whether the speaker also spoke two turns before.
HIDDEN_TAG_RATES = {True: 0.4, False: 0.04}
BEAT_RATES = {"leading": 0.06, "trailing": 0.1}  # Of the other tags, those that become a beat.
# The share of names that become pronouns, by whether another person was named since the last use.
PRONOUN_RATES = {True: 0.1, False: 0.5}
TITLE_RATE = 0.2  # The share of names like 王小姐 that lose their surname.
VOCATIVE_ROLES = ("called", "exclaimed")
_TAG = re.compile(
    r"(?<![^。！？”])(?P<subject>[\w·]+)(?P<beat>(?:，\w{1,10}){0,2}?)(?P<verb>，?\w{0,2}[道曰说问]：)$"
)


class _Tag(NamedTuple):
    """The tag of `quote`, which starts at `start` and has its verb from `verb_start`."""

    quote: range
    speaker: str
    start: int
    verb_start: int


def load_labelled_passages(entities: ResolvedEntities, annotation: Annotation) -> LabelledNovel:
    """Return the passages of `entities` that `discourse.tsv` labels, each with its context."""
    document = entities.document
    with (TRAINING_DATA / "zh" / "discourse.tsv").open(encoding="utf-8") as file:
        rows = {
            bisect_left(document.starts, int(row["offset"])): row
            for row in csv.DictReader(file, delimiter="\t")
            if row["book"] == annotation.book
        }
    referents = {
        tokens[-1]: min(owners)
        for tokens, *_ in entities.mentions
        if len(owners := annotation.get_owners(document.get_text(tokens))) == 1
        and NON_CHARACTER not in owners
    }
    labels = LabelledExcerpt(
        frozenset(rows),
        referents | {index: row["referent"] for index, row in rows.items() if row["referent"]},
        {index: row["speaker"] for index, row in rows.items() if row["speaker"]},
        {index: [row["addressee"]] for index, row in rows.items() if row["addressee"]},
    )
    paragraphs = [
        paragraph
        for paragraph in document.paragraphs
        if any(paragraph.start <= index < paragraph.stop + CONTEXT_LENGTH for index in rows)
    ]
    return _rewrite_text(entities, paragraphs, {}, {}, labels)


def mask_names(entities: ResolvedEntities, generator: random.Random) -> LabelledNovel:
    """Return the last `MASKED_LENGTH` of `entities`, labelled, with some tags and names hidden."""
    document = entities.document
    paragraphs = [p for p in document.paragraphs if p.stop > len(document.words) - MASKED_LENGTH]
    tags = list(_find_tags(entities))
    edits = dict(_hide_names(entities, generator))
    answered = {
        tag.quote: (previous.speaker if tag.start - previous.quote.stop <= MAX_TURN_GAP else "")
        for previous, tag in pairwise(tags)
    }
    addressees, sort_keys = {}, dict[int, float]()
    for previous, tag in pairwise(tags):
        is_exchange = answered[tag.quote] and answered.get(previous.quote) == tag.speaker
        if is_exchange and previous.speaker != tag.speaker:  # A, B, A: B addresses A, and A B.
            addressees[previous.quote.start] = [tag.speaker]
            addressees[tag.quote.start] = [previous.speaker]
        tag_tokens, last = range(tag.start, tag.quote.start), tag.quote[-1]
        (beat,) = generator.choices([*BEAT_RATES, ""], [*BEAT_RATES.values(), 1])
        if generator.random() < HIDDEN_TAG_RATES[bool(is_exchange)]:
            edits |= dict.fromkeys(tag_tokens, "") | {tag.start: "\n"}
            edits[last] = f"{document.words[last]}\n"
        elif beat:
            edits |= dict.fromkeys(range(tag.verb_start, tag.quote.start), "")
            edits[tag.start - 1] = f"{document.words[tag.start - 1]}\n"
            if beat == "trailing":
                sort_keys |= dict.fromkeys(tag_tokens, last + 0.5)
                edits[tag.verb_start] = "。\n"
            else:
                edits |= {tag.verb_start: "。", last: f"{document.words[last]}\n"}
    labels = LabelledExcerpt(
        frozenset(range(len(document.words))),
        {mention.tokens[-1]: mention.character for mention in entities.mentions},
        {tag.quote.start: tag.speaker for tag in tags},
        addressees,
    )
    return _rewrite_text(entities, paragraphs, edits, sort_keys, labels)


def _find_tags(entities: ResolvedEntities) -> Iterator[_Tag]:
    """Yield the tags that are a whole sentence about one person: 王平听了，笑道："""
    text, by_token = segment_document(entities.document).text, entities.mentions_by_token
    for quote in entities.document.quotes:
        if not (match := _TAG.search(text, max(0, quote.start - 40), quote.start)):
            continue
        subject, verb_start = by_token.get(match.start()), match.start("verb")
        rest = range(subject.tokens.stop if subject else match.start(), quote.start)
        if any(index in by_token or text[index] in "他她" for index in rest):
            continue
        if subject:
            yield _Tag(quote, subject.character, match.start(), verb_start)
        elif _is_unnamed_speaker(match["subject"].removeprefix("那")):
            yield _Tag(quote, NON_CHARACTER, match.start(), verb_start)


def _is_unnamed_speaker(noun: str) -> bool:
    return noun in PLURAL_NOUNS or (noun in NOUNS and not (noun in TITLES or is_role_phrase(noun)))


def _hide_names(entities: ResolvedEntities, generator: random.Random) -> Iterator[tuple[int, str]]:
    """Yield the edits that replace some repeated names of `entities` by a pronoun or a title."""
    document, last_uses = entities.document, dict[str, Mention]()
    for previous, mention in pairwise(entities.mentions):
        last_uses[previous.character] = previous
        tokens, last_use = mention.tokens, last_uses.get(mention.character)
        if not last_use or tokens.start - last_use.tokens.stop > MAX_ANTECEDENT_DISTANCE:
            continue
        modes = {document.quote_indices[m.tokens.start] == NARRATION for m in (mention, last_use)}
        if len(modes) > 1 or get_syntactic_role(document, tokens, "name") in VOCATIVE_ROLES:
            continue
        title = parse_name(document.get_text(tokens)).title
        if title in NOUNS and generator.random() < TITLE_RATE:
            word = title
        elif generator.random() < PRONOUN_RATES[last_use is not previous]:
            is_female = entities.characters_by_id[mention.character].gender == "female"
            word = "她" if is_female and has_feminine_pronoun(document) else "他"
        else:
            continue
        yield from zip(tokens, [*[""] * (len(tokens) - 1), word], strict=True)


def _rewrite_text(
    entities: ResolvedEntities,
    paragraphs: Sequence[range],
    edits: Mapping[int, str],
    sort_keys: Mapping[int, float],
    labels: LabelledExcerpt,
) -> LabelledNovel:
    """Return a novel of only `paragraphs`, in which `edits` replace tokens, with its `labels`.

    A token in `sort_keys` moves to that position in its paragraph.
    """
    words = segment_document(entities.document).text
    pieces, new_indices, token_count = [], {}, 0
    for paragraph in paragraphs:
        for index in sorted(paragraph, key=lambda index: sort_keys.get(index, index)):
            pieces.append(edits.get(index, words[index]))
            if length := len(pieces[-1].strip("\n")):
                token_count += length
                new_indices[index] = token_count - 1
        pieces.append("\n")
    document = tokenize_lines("".join(pieces), "zh")
    mentions = [
        mention._replace(tokens=range(new_indices[tokens[0]], new_indices[tokens[-1]] + 1))
        for mention in entities.mentions
        if (tokens := mention.tokens)[0] in new_indices and edits.keys().isdisjoint(tokens)
    ]
    mentions.sort(key=lambda mention: mention.tokens.start)
    spans = [EntitySpan(mention.tokens, "PER") for mention in mentions]
    characters = count_mentions(document, entities.characters, mentions)

    def move_labels[T](by_index: Mapping[int, T]) -> dict[int, T]:
        return {new_indices[i]: label for i, label in by_index.items() if i in new_indices}

    return LabelledNovel(
        Discourse(
            *find_references_and_turns(ResolvedEntities(document, spans, characters, mentions))
        ),
        LabelledExcerpt(
            frozenset(move_labels(dict.fromkeys(labels.labelled))),
            move_labels(labels.referents),
            move_labels(labels.speakers),
            move_labels(labels.addressees),
        ),
    )
