"""Character ids, and counts that agree with the mentions."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from novel2graph.document import Document, Mention
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Evidence

MIN_REPORTED_PROBABILITY = 0.1  # Of a doubtful merge.


def create_id(name: str, taken: Container[str]) -> str:
    """Return `name` as a slug, with a number if that is in `taken`."""
    letters = unicodedata.normalize("NFKD", name.lower())
    letters = "".join(c for c in letters if not unicodedata.combining(c) and c != "'")
    slug = "-".join(re.findall(r"[^\W_]+", letters)) or "character"
    found, number = slug, 1
    while found in taken:
        number += 1
        found = f"{slug}-{number}"
    return found


def count_mentions(
    document: Document, characters: Iterable[Character], mentions: Sequence[Mention]
) -> tuple[Character, ...]:
    """Return the `characters` that `mentions` refer to, recounted, the most mentioned first."""
    spell = load_language(document.book.language).names.build_surface_form
    by_character = defaultdict(list)
    for mention in mentions:
        by_character[mention.character].append(mention)
    counted = []
    for character in characters:
        if own := by_character.get(character.id):
            named = [mention.tokens for mention in own if mention.kind != "pronoun"]
            presence = [0] * len(document.book.chapters)
            for mention in own:
                presence[document.get_chapter_index(mention.tokens.start)] += 1
            first = document.get_span(document.get_sentence((named or [own[0].tokens])[0].start))
            counted.append(
                replace(
                    character,
                    aliases=dict(Counter(spell(document, use) for use in named).most_common()),
                    mentions=len(own),
                    presence=tuple(presence),
                    evidence={**character.evidence, "introduction": Evidence(1.0, (first,))},
                )
            )
    return tuple(sorted(counted, key=lambda character: -character.mentions))


def merge_characters(parts: Sequence[Character]) -> Character:
    """Return the first of `parts`, with the names, counts and first appearance of them all."""
    introduced = [p.evidence["introduction"] for p in parts if "introduction" in p.evidence]
    first = {"introduction": min(introduced, key=lambda e: e.passages)} if introduced else {}
    return replace(
        parts[0],
        aliases=dict(sum((Counter(part.aliases) for part in parts), Counter[str]()).most_common()),
        mentions=sum(part.mentions for part in parts),
        narrator=any(part.narrator for part in parts),
        presence=tuple(map(sum, zip(*(part.presence for part in parts), strict=False))),
        evidence={**parts[0].evidence, **first},
    )


def drop_stale_merges(characters: Sequence[Character]) -> tuple[Character, ...]:
    """Return `characters` with only the likely doubtful merges whose other end is still there."""
    ids = {character.id for character in characters}

    def select_merges(character: Character) -> dict[str, float]:
        return {
            id_: probability
            for id_, probability in character.doubtful_merges.items()
            if id_ in ids and id_ != character.id and probability >= MIN_REPORTED_PROBABILITY
        }

    return tuple(replace(c, doubtful_merges=select_merges(c)) for c in characters)
