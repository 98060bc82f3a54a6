"""The characters that speaker labels define: the cast of a play, and the senders of messages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.components.quotations.messages import find_messages
from novel2graph.components.quotations.plays import find_speaker_labels
from novel2graph.document import NARRATION, Document, EntitySpan, Mention, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Gender

MIN_MESSAGE_COUNT = 2  # For a sender who is named nowhere else to be a character.


def add_label_characters(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with a mention for each speaker label, adding characters as needed."""
    document = entities.document
    if labels := find_speaker_labels(document):
        return _build_play_characters(entities, _group_labels(document, list(labels.values())))
    senders = _group_labels(document, [m.label for m in find_messages(document).values()])
    if not senders:
        return entities
    characters = dict(entities.characters_by_id)
    ids_by_alias = {alias: c.id for c in reversed(entities.characters) for alias in c.aliases}
    mentions = list(entities.mentions)
    for name, spans in senders.items():
        unresolved = [span for span in spans if entities.mentions_by_token.keys().isdisjoint(span)]
        if name not in ids_by_alias and len(unresolved) >= MIN_MESSAGE_COUNT:
            id_ = ids_by_alias[name] = create_id(name, characters)
            characters[id_] = Character(id_, name, {}, 0, _infer_label_gender(document, name))
        if name in ids_by_alias:
            mentions += [Mention(span, ids_by_alias[name]) for span in unresolved]
    mentions.sort(key=lambda mention: mention.tokens.start)
    counted = count_mentions(document, characters.values(), mentions)
    return replace(entities, characters=counted, mentions=mentions)


def _group_labels(document: Document, labels: Sequence[range]) -> dict[str, list[range]]:
    """Return `labels` by name, without those that name no individual: ALL, ANN AND TOM, Me."""
    language = load_language(document.book.language)
    spans_by_name = defaultdict(list)
    for label in labels:
        if language.speech.anonymous_labels.isdisjoint(document.lower[label.start : label.stop]):
            spans_by_name[
                language.names.build_surface_form(document, label).replace("'S", "'s")
            ].append(label)
    return spans_by_name


def _infer_label_gender(document: Document, name: str) -> Gender:
    language = load_language(document.book.language)
    gender = language.names.parse_name(name).gender
    noun = name.lower().split()[-1]
    return language.speech.noun_genders.get(noun, gender) if gender == "unknown" else gender


def _build_play_characters(
    entities: ResolvedEntities, labels: Mapping[str, Sequence[range]]
) -> ResolvedEntities:
    """Return `entities` with one character for each name of `labels`, and any silent roles."""
    document = entities.document
    label_tokens = {index for spans in labels.values() for span in spans for index in span}
    characters: dict[str, Character] = {}
    ids_by_label = {}
    mentions = []
    for name, spans in labels.items():
        id_ = ids_by_label[name] = create_id(name, characters)
        gender = _infer_label_gender(document, name)
        if gender == "unknown":
            gender = next((c.gender for c in entities.characters if c.name == name), gender)
        characters[id_] = Character(id_, name, {}, 0, gender)
        mentions += [Mention(span, id_) for span in spans]
    label_words = {word for name in labels for word in name.split()}
    unlabelled = defaultdict(list)
    for mention, label in _match_labels(entities, labels):
        if not label_tokens.isdisjoint(mention.tokens):
            continue
        if label:
            mentions.append(mention._replace(character=ids_by_label[label]))
        else:
            unlabelled[mention.character].append(mention)
    for old_id, own_mentions in unlabelled.items():
        character = entities.characters_by_id[old_id]
        if label_words.isdisjoint(character.name.split()) and _is_silent_role(
            document, own_mentions
        ):
            id_ = create_id(character.name, characters)
            characters[id_] = replace(character, id=id_)
            mentions += [mention._replace(character=id_) for mention in own_mentions]
    mentions.sort(key=lambda mention: mention.tokens.start)
    named_tokens = {index for mention in mentions for index in mention.tokens}
    entity_spans = [
        *(s for s in entities.spans if s.type != "PER" and named_tokens.isdisjoint(s.tokens)),
        *(EntitySpan(mention.tokens, "PER") for mention in mentions),
    ]
    entity_spans.sort(key=lambda span: span.tokens.start)
    counted = count_mentions(document, characters.values(), mentions)
    return ResolvedEntities(document, entity_spans, counted, mentions)


def _match_labels(
    entities: ResolvedEntities, labels: Mapping[str, Sequence[range]]
) -> Iterator[tuple[Mention, str | None]]:
    """Yield each mention with the one of `labels` that it names: "Ann Pell" and "Annie" are ANN."""
    document = entities.document
    build_surface_form = load_language(document.book.language).names.build_surface_form
    labels_by_word = defaultdict(list)
    for label in labels:
        for word in label.split():
            labels_by_word[word].append(label)
    for mention in entities.mentions:
        name = build_surface_form(document, mention.tokens)
        words = name.split()
        aliases = entities.characters_by_id[mention.character].aliases
        shared_counts = Counter(label for word in words for label in labels_by_word[word])
        matches = (
            [name] * (name in labels)
            or [label for label, count in shared_counts.items() if count == len(words)]
            or [alias for alias in aliases if alias in labels]
        )
        yield mention, matches[0] if len(matches) == 1 else None


def _is_silent_role(document: Document, mentions: Sequence[Mention]) -> bool:
    """Return whether `mentions` occur both in the stage directions and in the speeches."""
    return len({document.quote_indices[m.tokens.start] == NARRATION for m in mentions}) == 2
