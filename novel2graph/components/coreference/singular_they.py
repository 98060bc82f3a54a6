"""Detect the characters whose pronoun is singular "they", and the uses that refer to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from novel2graph.document import NARRATION, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.languages.speech import Phrase, PronounCue
from novel2graph.model import Character, Evidence

MIN_THEY_COUNT = 2  # Names whose next pronoun is "they".
TOKENS_PER_EXTRA_COUNT = 25_000  # A longer text has more coincidences.
MIN_THEY_RATIO = 0.7  # Of all the next pronouns of a character's names.
MAX_MENTION_COUNT = 120  # Narrated names examined for each character.
MAX_PASSAGE_COUNT = 3


def mark_nonbinary_characters(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with the gender "nonbinary" where a title or the pronouns show it."""
    names = defaultdict(list)
    for mention in entities.mentions:
        if entities.document.quote_indices[mention.tokens.start] == NARRATION:
            names[mention.character].append(mention.tokens)
    characters = [
        _decode_character(entities, character, names[character.id][:MAX_MENTION_COUNT])
        for character in entities.characters
    ]
    return replace(entities, characters=characters)


def _decode_character(
    entities: ResolvedEntities, character: Character, names: Sequence[range]
) -> Character:
    """Return `character`, as nonbinary if it has the title Mx. or "they" follows its `names`."""
    document = entities.document
    genders = load_language(document.book.language).speech.title_genders
    titles = {genders.get(alias.lower().split()[0].rstrip(".")) for alias in character.aliases}
    if "nonbinary" not in titles and titles & {"female", "male"}:
        return character
    chains = [chain for name in names if (chain := list(_follow_pronouns(entities, name)))]
    they_chains = [chain for chain in chains if chain[0].gender == "nonbinary"]
    min_count = MIN_THEY_COUNT + len(document.words) // TOKENS_PER_EXTRA_COUNT
    is_consistent = len(they_chains) >= max(min_count, MIN_THEY_RATIO * len(chains)) and any(
        cue.is_singular for chain in they_chains for cue in chain
    )
    if not is_consistent and "nonbinary" not in titles:
        return character
    sentences = dict.fromkeys(document.get_sentence(chain[0].token) for chain in they_chains)
    evidence = Evidence(
        round((len(they_chains) + 1) / (len(chains) + 2), 2) if is_consistent else 1.0,
        tuple(map(document.get_span, sentences))[:MAX_PASSAGE_COUNT]
        or character.evidence["introduction"].passages,
    )
    return replace(
        character, gender="nonbinary", evidence={**character.evidence, "gender": evidence}
    )


def _follow_pronouns(entities: ResolvedEntities, tokens: range) -> Iterator[PronounCue]:
    """Yield the pronoun that continues the name at `tokens`, and each next one after a "they"."""
    find_next_pronoun = load_language(entities.document.book.language).speech.find_next_pronoun
    while cue := find_next_pronoun(entities, tokens):
        yield cue
        if cue.gender != "nonbinary":
            break
        tokens = range(cue.token, cue.token + 1)


def find_singular_they(entities: ResolvedEntities) -> Iterator[Phrase]:
    """Yield each "they" that continues a name of a nonbinary character in `entities`."""
    ids = {character.id for character in entities.characters if character.gender == "nonbinary"}
    for mention in entities.mentions:
        if mention.character in ids:
            for token, gender, _ in _follow_pronouns(entities, mention.tokens):
                if gender == "nonbinary":
                    word = entities.document.lower[token]
                    yield Phrase(range(token, token + 1), "third", gender, word, token)
