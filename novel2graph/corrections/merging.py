"""Merges of characters, which reuse the cached speaker and pronoun annotations."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from novel2graph.components.aliases.characters import count_mentions, merge_characters
from novel2graph.document import AnnotatedDocument, ResolvedEntities
from novel2graph.model import Quote


def find_merged_ids(found: ResolvedEntities, corrected: ResolvedEntities) -> dict[str, str] | None:
    """Return each id of `found` mapped to its id in `corrected`.

    Returns None if a mention, a known gender or the narrator differs, so that it is no pure merge.
    """
    if [m.tokens for m in found.mentions] != [m.tokens for m in corrected.mentions]:
        return None
    mention_pairs = zip(found.mentions, corrected.mentions, strict=True)
    id_pairs = {(old.character, new.character) for old, new in mention_pairs}
    ids = dict(sorted(id_pairs))
    character_pairs = (
        (found.characters_by_id[old], corrected.characters_by_id[new]) for old, new in ids.items()
    )
    is_kept = (
        a.gender in ("unknown", b.gender) and a.narrator == b.narrator for a, b in character_pairs
    )
    return ids if len(ids) == len(id_pairs) and all(is_kept) else None


def align_entities(entities: ResolvedEntities, annotated: AnnotatedDocument) -> ResolvedEntities:
    """Return `entities` with the merges and splits that the second pass made in `annotated`."""
    ids = {mention.tokens: mention.character for mention in annotated.mentions}
    mentions = [m._replace(character=ids.get(m.tokens, m.character)) for m in entities.mentions]
    if mentions == entities.mentions:
        return entities
    characters = {**annotated.characters_by_id, **entities.characters_by_id}.values()
    counted = count_mentions(entities.document, characters, mentions)
    return replace(entities, characters=counted, mentions=mentions)


def apply_merged_ids(
    annotated: AnnotatedDocument, corrected: ResolvedEntities, ids: Mapping[str, str]
) -> AnnotatedDocument:
    """Return `annotated` with its characters merged by `ids`, and named as in `corrected`.

    Characters that `corrected` lacks, such as an unnamed narrator, are kept.
    """
    groups = defaultdict(list)
    for character in annotated.characters:
        groups[ids.get(character.id, character.id)].append(character)
    characters = []
    for id_, members in groups.items():
        reference = corrected.characters_by_id.get(id_, members[0])
        characters.append(
            replace(merge_characters(members), id=id_, name=reference.name, gender=reference.gender)
        )
    characters.sort(key=lambda character: -character.mentions)
    mentions = [
        m._replace(character=ids[m.character]) if m.character in ids else m
        for m in annotated.mentions
    ]
    quotes = [_remap_quote(quote, ids) for quote in annotated.quotes]
    probabilities = [
        pair if quote.hearer else pair._replace(addressee=0.0)
        for quote, pair in zip(quotes, annotated.quote_probabilities, strict=True)
    ]
    return AnnotatedDocument(
        annotated.document,
        corrected.spans,
        characters,
        mentions,
        quotes,
        quote_probabilities=probabilities,
    )


def keep_merged_names(found: ResolvedEntities, corrected: AnnotatedDocument) -> AnnotatedDocument:
    """Return `corrected` with an alias of count 0 for each generated name that a merge removed.

    "Young Ivy" and "Ivy's Mom" of `found` are not in the text, but the cast file refers to them.
    """
    characters = dict(corrected.characters_by_id)
    spans = {m.character: m.tokens for m in found.mentions if m.character not in characters}
    for id_, span in spans.items():
        if mention := corrected.mentions_by_token.get(span.start):
            target, name = characters[mention.character], found.characters_by_id[id_].name
            aliases = {**target.aliases, name: target.aliases.get(name, 0)}
            characters[target.id] = replace(target, aliases=aliases)
    return replace(corrected, characters=list(characters.values()))


def _remap_quote(quote: Quote, ids: Mapping[str, str]) -> Quote:
    speaker, hearer = (
        old_id and ids.get(old_id, old_id) for old_id in (quote.speaker, quote.hearer)
    )
    return Quote(quote.start, quote.end, speaker, None if hearer == speaker else hearer)
