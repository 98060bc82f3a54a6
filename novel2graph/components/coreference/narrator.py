"""Resolve the narration's "I" to a character, segment by segment."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.components.coreference.narrator_segments import (
    NarratorSegment,
    find_narrator_segments,
)
from novel2graph.components.coreference.references import NO_INDEX, References, find_references
from novel2graph.components.quotations.turns import Turn, find_turns
from novel2graph.document import NARRATION, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Gender

# Authorial asides ("as I have said") stay below both ratios.
MIN_TAG_RATIO = 0.05
MIN_SUBJECT_RATIO = 0.25
MIN_FRAME_TAG_COUNT = 5  # Of "I said", where only the first half of a book is in the first person.
MIN_SOLE_NARRATOR_RATIO = 0.8  # Above it, a narrator also gets the segments without evidence.
MIN_CO_NARRATOR_RATIO = 0.2  # Of all "I" references, to be flagged as a narrator too.
MAX_CANDIDATES = 16
MIN_QUOTED_COUNT, MIN_QUOTED_RATIO = 4, 2  # The ratio is to the narrated uses of the name.
MAX_ALIAS_DISTANCE = 4  # Segments. A nickname occurs only near the character who uses it.
MAX_UNNARRATED_RATIO = 0.125  # Of the mentions of a name that counts as absent from the narration.
CONFLICTING_GENDERS = {"female", "male"}
# In votes.
NARRATOR_CHANGE_PENALTY = 2.5
MIN_NAME_VOTES = 3.0  # A short text needs only VOTES_PER_PRONOUN for each "I".
VOTES_PER_PRONOUN = 0.01
MIN_ALIAS_VOTES = 6.0  # MIN_NAME_VOTES suffice for a name that the narration does not use.
MIN_UNNARRATED_VOTES = 0.75  # For a name that speech uses MIN_QUOTED_COUNT times or more.
MIN_SHARED_VOTE_RATIO = 0.5  # Of an alias's votes, those in the narrator's segments.


def find_references_and_turns(entities: ResolvedEntities) -> tuple[References, Sequence[Turn]]:
    """Return the references and turns of `entities`, found by rules alone."""
    references, turns, segments = _analyze_narration(entities)
    return _resolve_narrator(references, segments), turns


@lru_cache(maxsize=1)  # Called twice with one argument if no narrator names are merged.
def _analyze_narration(
    entities: ResolvedEntities,
) -> tuple[References, Sequence[Turn], Sequence[NarratorSegment]]:
    references = find_references(entities)
    turns = find_turns(references)
    is_needed = any(c.narrator for c in entities.characters) or _has_first_person(references, turns)
    return references, turns, find_narrator_segments(references, turns) if is_needed else []


def _has_first_person(references: References, turns: Sequence[Turn]) -> bool:
    """Return whether `_is_first_person` can hold for `references`, without their segments."""
    tags = Counter(references.all[t.subject].form == "i" for t in turns if t.subject != NO_INDEX)
    quote_indices = references.entities.document.quote_indices
    subjects = Counter(
        reference.form == "i"
        for reference in references.all
        if reference.syntactic_role == "subject"
        and quote_indices[reference.tokens.start] == NARRATION
    )
    return tags[True] >= MIN_FRAME_TAG_COUNT or _has_first_person_ratio(tags, subjects)


def _resolve_narrator(references: References, segments: Sequence[NarratorSegment]) -> References:
    """Return `references` with the narration's "I" resolved to its narrator.

    The narrator is flagged, and added to the characters if never named.
    """
    characters = list(references.entities.characters)
    user_narrators = [index for index, character in enumerate(characters) if character.narrator]
    if not user_narrators and not _is_first_person(segments):
        return references
    narrators = [NO_INDEX] * len(segments)
    if len(user_narrators) == 1:
        narrators = user_narrators * len(segments)
    elif candidates := (
        user_narrators
        or list(_rank_narrators(segments, characters))
        or _find_unnarrated_addressee(references, segments)
    ):
        narrators = _assign_narrators(segments, candidates)
    lengths = [len(segment.first_person_indices) for segment in segments]
    unassigned_count = sum(compress(lengths, (narrator == NO_INDEX for narrator in narrators)))
    if not user_narrators and unassigned_count > MIN_SOLE_NARRATOR_RATIO * sum(lengths):
        narrators = [
            len(characters) if narrator == NO_INDEX else narrator for narrator in narrators
        ]
        id_ = create_id("narrator", references.entities.characters_by_id)
        characters.append(
            Character(
                id_, references.rules.default_narrator_name, {}, 0, _infer_narrator_gender(segments)
            )
        )
    all_references = list(references.all)
    pronoun_counts: Counter[int] = Counter()
    for segment, narrator in zip(segments, narrators, strict=True):
        # A segment whose "I" is addressed as "sir" has no female narrator.
        if narrator != NO_INDEX and (
            user_narrators
            or {characters[narrator].gender, _infer_narrator_gender([segment])}
            != CONFLICTING_GENDERS
        ):
            pronoun_counts[narrator] += len(segment.first_person_indices)
            for index in segment.first_person_indices:
                all_references[index] = all_references[index]._replace(character_index=narrator)
    for character_index, count in pronoun_counts.items():
        if (
            count > MIN_CO_NARRATOR_RATIO * pronoun_counts.total()
            or count == max(pronoun_counts.values()) > 0
        ):
            characters[character_index] = replace(characters[character_index], narrator=True)
    return References(
        replace(references.entities, characters=characters), references.rules, all_references
    )


def merge_narrator_aliases(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with the narrator's names merged: vocatives that narration never uses."""
    *_, segments = _analyze_narration(entities)
    if not _is_first_person(segments):
        return entities
    parse = load_language(entities.document.book.language).names.parse_name

    def score_name(character: Character) -> int:
        return character.mentions * min(2, len(parse(character.name).words)) ** 2

    characters = dict(entities.characters_by_id)
    renamed: dict[str, str] = {}
    for first, *others in _rank_narrators(segments, entities.characters).values():
        group = [entities.characters[first]]
        for alias in _find_aliases(entities, segments, first, others):
            if not {character.gender for character in [*group, alias]} >= CONFLICTING_GENDERS:
                group.append(alias)
        canonical = max(group, key=score_name)
        gender = next((c.gender for c in group if c.gender != "unknown"), canonical.gender)
        characters[canonical.id] = replace(canonical, gender=gender)
        renamed |= {character.id: canonical.id for character in group}
    if all(old == new for old, new in renamed.items()):
        return entities
    mentions = [
        m._replace(character=renamed.get(m.character, m.character)) for m in entities.mentions
    ]
    merged = count_mentions(entities.document, characters.values(), mentions)
    return replace(entities, characters=merged, mentions=mentions)


def _find_aliases(
    entities: ResolvedEntities, segments: Sequence[NarratorSegment], first: int, others: list[int]
) -> Iterator[Character]:
    """Yield those of `others` with enough votes to be the narrator `first`, then assumed names.

    An assumed name shares a word with a name of `first`: "I took the name of Ivy Pell".
    """
    characters = entities.characters
    pronoun_count = sum(len(segment.first_person_indices) for segment in segments)
    own = [segment for segment in segments if segment.author in (NO_INDEX, first, *others)]
    for other in others:
        is_unnarrated = _is_unnarrated(own, other, characters[other])
        max_votes = MIN_NAME_VOTES if is_unnarrated else MIN_ALIAS_VOTES
        min_votes = min(max_votes, max(2, 2 * VOTES_PER_PRONOUN * pronoun_count))
        if sum(segment.score_narrator(other) for segment in own) >= min_votes:
            yield characters[other]
    parse_name = load_language(entities.document.book.language).names.parse_name
    words = {word for alias in characters[first].aliases for word in parse_name(alias).words}
    for index in sorted({index for segment in own for index in segment.introduced} - {first}):
        if not words.isdisjoint(parse_name(characters[index].name).words):
            yield characters[index]


def _is_unnarrated(segments: Sequence[NarratorSegment], index: int, character: Character) -> bool:
    """Return whether the narration of `segments` hardly names `character`, which is at `index`."""
    count = sum(segment.name_counts[index] for segment in segments)
    return count <= MAX_UNNARRATED_RATIO * character.mentions


def _is_first_person(segments: Sequence[NarratorSegment]) -> bool:
    """Return whether `segments` are first-person, or their first half is, as in a frame story."""
    tags, subjects = _sum_counts(segments[: len(segments) // 2])
    return _has_first_person_ratio(*_sum_counts(segments)) or (
        tags[True] >= MIN_FRAME_TAG_COUNT and _has_first_person_ratio(tags, subjects)
    )


def _sum_counts(segments: Sequence[NarratorSegment]) -> tuple[Counter[bool], Counter[bool]]:
    """Return the total tag counts and subject counts of `segments`."""
    return (
        sum((segment.tag_counts for segment in segments), Counter[bool]()),
        sum((segment.subject_counts for segment in segments), Counter[bool]()),
    )


def _has_first_person_ratio(tag_counts: Counter[bool], subject_counts: Counter[bool]) -> bool:
    return (
        tag_counts[True] > MIN_TAG_RATIO * tag_counts.total()
        or subject_counts[True] > MIN_SUBJECT_RATIO * subject_counts.total()
    )


def _infer_narrator_gender(segments: Sequence[NarratorSegment]) -> Gender:
    """Return the gender of the vocatives addressed to "I" in `segments`, "unknown" if ambiguous."""
    vocatives = sum((segment.vocative_genders for segment in segments), Counter[Gender]())
    if vocatives["female"] > 1 + 2 * vocatives["male"]:
        return "female"
    return "male" if vocatives["male"] > 1 + 2 * vocatives["female"] else "unknown"


def _is_named_in_third_person(segment: NarratorSegment, narrator: int) -> bool:
    """Return whether `segment` names `narrator` too often to be narrated by them.

    A few mentions are tolerated: "they called for Ann, and I went".
    """
    return segment.name_counts[narrator] > 4 + len(segment.first_person_indices) / 50


def _rank_narrators(
    segments: Sequence[NarratorSegment], characters: Sequence[Character]
) -> dict[int, list[int]]:
    """Return the candidate narrators of `segments` by descending score, with probable aliases."""
    scores = _compute_max_run_scores(segments)
    min_votes = min(
        MIN_NAME_VOTES,
        VOTES_PER_PRONOUN * sum(len(segment.first_person_indices) for segment in segments),
    )
    ranked = sorted(
        (candidate for candidate in scores if scores[candidate] >= min_votes),
        key=lambda candidate: -scores[candidate],
    )
    groups: dict[int, list[int]] = {}
    for character_index in ranked[:MAX_CANDIDATES]:
        group_key = next(
            (
                candidate
                for candidate in groups
                if _is_interleaved(segments, groups[candidate], character_index)
                or _is_temporary_name(segments, characters, candidate, character_index)
                or _is_abbreviation(characters[character_index].name, characters[candidate].name)
            ),
            character_index,
        )
        groups.setdefault(group_key, []).append(character_index)
    return groups


def _find_unnarrated_addressee(
    references: References, segments: Sequence[NarratorSegment]
) -> list[int]:
    """Return the best-scored character, if any, named in speech but rarely narrated in `segments`.

    This finds a narrator who is seldom addressed. The last segment may be an editor's, and so its
    narration is ignored.
    """
    quote_indices = references.entities.document.quote_indices
    quoted_counts = Counter(
        reference.character_index
        for reference in references.all
        if reference.form == "name" and quote_indices[reference.tokens.start] != NARRATION
    )
    narrated_counts = sum((s.name_counts for s in segments[:-1] or segments), Counter[int]())
    scores = {
        index: score
        for index, score in _compute_max_run_scores(segments).items()
        if score >= MIN_UNNARRATED_VOTES
        and quoted_counts[index] >= max(MIN_QUOTED_COUNT, MIN_QUOTED_RATIO * narrated_counts[index])
    }
    return sorted(scores, key=lambda index: -scores[index])[:1]


def _is_abbreviation(signature: str, name: str) -> bool:
    """Return whether `signature` is the end of `name` with each word cut short.

    >>> _is_abbreviation("I. Pe", "Ivy Pell"), _is_abbreviation("Ann", "Anna")
    (True, False)
    """
    short, full = (text.casefold().replace(".", " ").split() for text in (signature, name))
    is_cut = "." in signature or (len(full) > 1 and short == full[-1:])
    pairs = zip(reversed(short), reversed(full), strict=False)
    return is_cut and len(short) <= len(full) and all(word.startswith(cut) for cut, word in pairs)


def _compute_max_run_scores(segments: Sequence[NarratorSegment]) -> dict[int, float]:
    """Return each character's maximum score over a contiguous run of `segments`, if positive."""
    best: dict[int, float] = {}
    running: defaultdict[int, float] = defaultdict(float)
    for segment in segments:
        for character_index in dict.fromkeys([*segment.votes, *segment.name_counts]):
            running[character_index] = max(
                0, running[character_index] + segment.score_candidate(character_index)
            )
            best[character_index] = max(best.get(character_index, 0), running[character_index])
    return {character_index: score for character_index, score in best.items() if score > 0}


def _is_interleaved(
    segments: Sequence[NarratorSegment], group: Sequence[int], character_index: int
) -> bool:
    """Return whether `character_index` gets its votes in the same segments as `group`.

    Two narrators have separate segments; two names of one narrator share them.
    """
    votes = {
        index: score
        for index, segment in enumerate(segments)
        if (score := segment.score_narrator(character_index)) > 0
    }
    name_count = sum(segment.name_counts[character_index] for segment in segments)
    max_distance = 1 if name_count > sum(votes.values()) else MAX_ALIAS_DISTANCE
    shared = sum(
        vote
        for index, vote in votes.items()
        if any(_has_narrator_evidence(segments, index, other, max_distance) for other in group)
    )
    return shared > MIN_SHARED_VOTE_RATIO * sum(votes.values())


def _is_temporary_name(
    segments: Sequence[NarratorSegment], characters: Sequence[Character], first: int, second: int
) -> bool:
    """Return whether the votes for one of `first` and `second` enclose those for the other.

    The narration must name neither, whereas two narrators of one story name each other.
    """
    voted = [
        [index for index, segment in enumerate(segments) if segment.score_narrator(character) > 0]
        for character in (first, second)
    ]
    outer, inner = sorted(voted)
    return (
        bool(outer)
        and outer[-1] > inner[-1]
        and all(segment.author not in (first, second) for segment in segments)
        and all(_is_unnarrated(segments, index, characters[index]) for index in (first, second))
    )


def _has_narrator_evidence(
    segments: Sequence[NarratorSegment], index: int, character_index: int, max_distance: int = 1
) -> bool:
    """Return whether a segment within `max_distance` of `index` supports `character_index`.

    A heading that names an author takes precedence.
    """
    segment = segments[index]
    if segment.author != NO_INDEX or _is_named_in_third_person(segment, character_index):
        return segment.author == character_index
    neighbours = segments[max(0, index - max_distance) : index + max_distance + 1]
    return any(
        neighbour.author == NO_INDEX and neighbour.score_narrator(character_index) > 0
        for neighbour in neighbours
    )


def _decode_narrator_sequence(
    segments: Sequence[NarratorSegment], candidates: Sequence[int]
) -> list[int]:
    """Return the narrator of each of `segments`, decoded by the Viterbi algorithm."""
    scores = dict.fromkeys(candidates, 0.0)
    backpointers = []
    for segment in segments:
        best = max(scores, key=scores.__getitem__)
        change = scores[best] - NARRATOR_CHANGE_PENALTY
        backpointers.append(
            {candidate: best if change > scores[candidate] else candidate for candidate in scores}
        )
        scores = {
            candidate: max(scores[candidate], change) + segment.score_narrator(candidate)
            for candidate in scores
        }
    narrator = max(scores, key=scores.__getitem__)
    narrators = []
    for step in reversed(backpointers):
        narrators.append(narrator)
        narrator = step[narrator]
    return narrators[::-1]


def _assign_narrators(segments: Sequence[NarratorSegment], candidates: Sequence[int]) -> list[int]:
    """Return the narrator of each of `segments`, or NO_INDEX where the evidence is too weak."""
    narrators = _decode_narrator_sequence(segments, candidates)
    ((main, count),) = Counter(narrators).most_common(1)
    open_count = sum(segment.author in (NO_INDEX, main) for segment in segments)
    is_sole = count > MIN_SOLE_NARRATOR_RATIO * open_count and (
        any(
            segment.author == NO_INDEX and segment.score_candidate(main) > 0 for segment in segments
        )
        or 3 * sum(segment.author == main for segment in segments) > max(len(segments), 6)
    )

    def is_supported(index: int, narrator: int) -> bool:
        if is_sole and narrator == main:
            return not _is_named_in_third_person(segments[index], narrator)
        return _has_narrator_evidence(segments, index, narrator)

    return [
        narrator if is_supported(index, narrator) else NO_INDEX
        for index, narrator in enumerate(narrators)
    ]
