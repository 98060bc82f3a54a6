"""Annotate a document with its narrator, speakers, addressees and resolved pronouns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.character_features import LinkedDiscourse
from novel2graph.components.coreference.character_ranking import CharacterRanker, Referents
from novel2graph.components.coreference.distributions import (
    DistributionTable,
    find_chain_heads,
    propagate_distributions,
)
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.components.coreference.pronouns import PronounResolver
from novel2graph.components.coreference.references import NO_INDEX, NOUN_FORMS
from novel2graph.components.coreference.roles import resolve_kinship_roles
from novel2graph.components.quotations.attribution import SpeakerAttributor
from novel2graph.components.quotations.conversations import build_dialogue
from novel2graph.document import AnnotatedDocument, Mention, QuoteProbabilities, ResolvedEntities
from novel2graph.ml.weights import Array
from novel2graph.model import Quote

MIN_PRONOUN_PROBABILITY, MIN_ROLE_PROBABILITY = 0.65, 0.75  # For a reference to become a mention.
# For "her" in "her sister". Relation extraction weighs the probability of each possessor.
MIN_KIN_POSSESSOR_PROBABILITY = 0.5
MIN_SPEAKER_PROBABILITY, MIN_ADDRESSEE_PROBABILITY = 0.2, 0.4  # Lower ones are not reported.


@dataclass(frozen=True)
class DiscourseAnnotator:
    """Adds the narrator, the speakers and addressees, and the pronoun and role mentions."""

    pronouns: PronounResolver
    speakers: SpeakerAttributor
    characters: CharacterRanker

    def run(self, entities: ResolvedEntities) -> AnnotatedDocument:
        discourse = Discourse(*find_references_and_turns(entities))
        linked = link_discourse(discourse, self.pronouns, self.speakers)
        mentions, is_counted = _decode_mentions(discourse, self.characters.run(linked))
        characters = count_mentions(
            entities.document,
            discourse.references.entities.characters,
            list(compress(mentions, is_counted)),
        )
        quotes, probabilities = _decode_quotes(linked)
        return AnnotatedDocument(
            entities.document, entities.spans, characters, mentions, quotes, (), probabilities
        )


def link_discourse(
    discourse: Discourse, pronouns: PronounResolver, attributor: SpeakerAttributor
) -> LinkedDiscourse:
    """Return `discourse` resolved: pronouns inform the speakers, which then refine the pronouns."""
    links = pronouns.run(discourse)
    first_pass = propagate_distributions(discourse, links, {}, {})
    speakers, addressees = _attribute_turns(discourse, first_pass, attributor)
    known = {
        index: speakers.get_distribution(turn_index)
        for turn_index, turn in enumerate(discourse.turns)
        for index in turn.subjects
    }
    known.update(list(resolve_kinship_roles(discourse, first_pass, known)))
    turn_indices = _find_quote_turns(discourse)
    participants = (
        each.select_characters(MIN_PRONOUN_PROBABILITY)[turn_indices[:-1]].tolist()
        for each in (speakers, addressees)
    )
    excluded = dict(enumerate(zip(*participants, strict=True)))
    table = propagate_distributions(discourse, links, known, excluded)
    for indices, source in _find_deictic_references(discourse, speakers, addressees):
        rows = turn_indices[discourse.attributes["quote"][indices]]
        table.characters[indices] = source.characters[rows]
        table.probabilities[indices] = source.probabilities[rows]
    heads, head_probabilities = find_chain_heads(discourse, links)
    return LinkedDiscourse(discourse, table, heads, head_probabilities, speakers, addressees)


def _attribute_turns(
    discourse: Discourse, table: DistributionTable, attributor: SpeakerAttributor
) -> tuple[DistributionTable, DistributionTable]:
    """Return the speaker distributions and addressee distributions of the turns in `discourse`."""
    if not discourse.turns:
        return DistributionTable.from_distributions([]), DistributionTable.from_distributions([])
    dialogue = build_dialogue(discourse, table)
    posteriors = attributor.run(dialogue)
    return (
        DistributionTable.from_candidates(dialogue.slots, posteriors.sum(axis=2)),
        DistributionTable.from_candidates(dialogue.slots, posteriors.sum(axis=1)),
    )


def _find_quote_turns(discourse: Discourse) -> Array:
    """Return the turn index of each quotation in `discourse`, or NO_INDEX.

    The last entry is for narration.
    """
    indices = [NO_INDEX] * (len(discourse.references.entities.document.quotes) + 1)
    for turn_index, turn in enumerate(discourse.turns):
        for quote in turn.quotes:
            indices[quote] = turn_index
    return np.array(indices)


def _find_deictic_references(
    discourse: Discourse, speakers: DistributionTable, addressees: DistributionTable
) -> Iterator[tuple[Array, DistributionTable]]:
    """Yield the quoted "I" with `speakers`, and "you" and vocative nouns with `addressees`."""
    references, attributes = discourse.references, discourse.attributes
    is_open = attributes["is_quoted"] & (attributes["character"] == NO_INDEX)
    is_open[references.nested_indices] = False
    is_first_person = discourse.mask_forms("i")
    is_second_person = discourse.mask_forms("you") | discourse.mask_roles("called")
    yield np.flatnonzero(is_open & is_first_person), speakers
    yield np.flatnonzero(is_open & is_second_person & ~is_first_person), addressees


def _decode_mentions(
    discourse: Discourse, referents: Referents
) -> tuple[list[Mention], list[bool]]:
    """Return the mentions that `referents` resolves, and whether each adds to a mention count.

    Names, third-person pronouns and the "I" of narration or a monologue count. Role nouns and any
    other quoted "I" do not.
    """
    references, entities = discourse.references.all, discourse.references.entities
    is_noun = discourse.mask_forms(*NOUN_FORMS)
    thresholds = np.where(is_noun, MIN_ROLE_PROBABILITY, MIN_PRONOUN_PROBABILITY)
    possessors = discourse.attributes["possessor"][discourse.attributes["is_kinship_term"]]
    possessors = possessors[(possessors != NO_INDEX) & discourse.mask_forms("third")[possessors]]
    thresholds[possessors] = MIN_KIN_POSSESSOR_PROBABILITY
    indices = np.flatnonzero(referents.probabilities >= thresholds)
    spans = [references[index].tokens for index in indices.tolist()]
    # Alias resolution also resolves some roles, such as "my mother", and their kind is kept.
    named_kinds = {mention.tokens.start: mention.kind for mention in entities.mentions}
    kinds: list[Literal["name", "pronoun", "role"]] = [
        "role" if is_role else named_kinds.get(span.start, "pronoun")
        for span, is_role in zip(spans, is_noun[indices].tolist(), strict=True)
    ]
    ids = np.array([character.id for character in entities.characters], object)
    probabilities = referents.probabilities[indices].clip(max=1).tolist()
    fields = zip(spans, ids[referents.characters[indices]], kinds, probabilities, strict=True)
    is_counted = discourse.mask_forms("third") | (discourse.attributes["character"] != NO_INDEX)
    is_monologue = np.array([False, *(turn.is_monologue for turn in discourse.turns)])
    is_counted |= discourse.mask_forms("i") & is_monologue[discourse.attributes["turn"]]
    return list(map(Mention._make, fields)), is_counted[indices].tolist()


def _decode_quotes(linked: LinkedDiscourse) -> tuple[list[Quote], list[QuoteProbabilities]]:
    """Return the speaker and addressee of each quotation in `linked`, and their probabilities.

    The speaker and the addressee always differ.
    """
    entities = linked.discourse.references.entities
    rows = _find_quote_turns(linked.discourse)[:-1]
    speakers = linked.speakers.select_characters(MIN_SPEAKER_PROBABILITY)[rows]
    best = rows, (linked.addressees.characters[rows, 0] == speakers).astype(int)
    is_reported = linked.addressees.probabilities[best] >= MIN_ADDRESSEE_PROBABILITY
    addressees = np.where(is_reported, linked.addressees.characters[best], NO_INDEX)
    ids = [*(character.id for character in entities.characters), None]
    quotes = [
        Quote(*entities.document.get_span(tokens), ids[speaker], ids[addressee])
        for tokens, speaker, addressee in zip(
            entities.document.quotes, speakers.tolist(), addressees.tolist(), strict=True
        )
    ]
    probabilities = np.column_stack(
        [
            linked.speakers.probabilities[rows, 0] * (speakers != NO_INDEX),
            linked.addressees.probabilities[best] * is_reported,
        ]
    )
    return quotes, list(map(QuoteProbabilities._make, probabilities.clip(max=1).tolist()))
