"""Join "Papa" to the only Mr. Pell, once it is known that the speaker who says it is a Pell."""

from collections import Counter, defaultdict

from novel2graph.document import NARRATION, AnnotatedDocument
from novel2graph.languages.language import Language, load_language
from novel2graph.model import Character

MIN_CALL_COUNT = 3  # Fewer uses of "Mamma" may be a wrong speaker.
MIN_TITLED_SHARE = 0.3  # Of the name mentions of someone who is known as Mr. or Mrs.


def find_family_heads(annotated: AnnotatedDocument) -> dict[str, str]:
    """Map the id of each character with only parent terms for names to that parent's id.

    Each use of a term is a vote for the one Mr. or Mrs. of its speaker's family.
    """
    language = load_language(annotated.document.book.language)
    parents = [
        character
        for character in annotated.characters
        if character.aliases and all(_is_parent_term(a, language) for a in character.aliases)
    ]
    if not parents:
        return {}
    speakers = _count_speakers(annotated, language)
    titled = {c.id: _list_titled_surnames(c, language) for c in annotated.characters}
    heads = defaultdict[tuple[str, str], set[str]](set)
    for character in annotated.characters:
        for surname in titled[character.id]:
            heads[surname, character.gender].add(character.id)

    def list_surnames(child: str) -> set[str]:
        """Return the surnames of `child`, and of the parents whom `child` calls by a term."""
        aliases = annotated.characters_by_id[child].aliases
        called = (id_ for id_, counts in speakers.items() if counts[child] >= MIN_CALL_COUNT)
        own = {language.names.parse_name(alias).surname for alias in aliases}
        return own.union(*(titled[id_] for id_ in called))

    ids = {}
    for parent in parents:
        votes, counts = Counter[str](), speakers.get(parent.id, Counter())
        # A speaker who is Mr. or Mrs. may mean a spouse or a parent-in-law.
        for child in (id_ for id_ in counts if not titled[id_]):
            candidates = {h for name in list_surnames(child) for h in heads[name, parent.gender]}
            if len(candidates) == 1:
                votes[candidates.pop()] += counts[child]
        for head, vote_count in votes.most_common(1):
            # The parent's own "Papa" is a wrong speaker, or says nothing against them.
            if 2 * vote_count > counts.total() - counts[head]:
                ids[parent.id] = head
    return ids


def _count_speakers(annotated: AnnotatedDocument, language: Language) -> dict[str, Counter[str]]:
    """Return, by character id, how often each speaker in `annotated` calls them a parent."""
    speakers = defaultdict[str, Counter[str]](Counter)
    document = annotated.document
    for tokens, id_, _, _ in annotated.mentions:
        index = document.quote_indices[tokens.start]
        is_spoken_word = index != NARRATION and len(tokens) == 1
        if is_spoken_word and _is_parent_term(document.lower[tokens.start], language):
            speakers[id_].update(filter(None, [annotated.quotes[index].speaker]))
    return speakers


def _is_parent_term(name: str, language: Language) -> bool:
    term = language.kin.terms.get(name.lower())
    return term is not None and term.kind == "parent" and term.is_source


def _list_titled_surnames(character: Character, language: Language) -> list[str]:
    """Return the surnames under which `character` is often Mr. or Mrs."""
    counts = Counter[str]()
    for alias, count in character.aliases.items():
        parts = language.names.parse_name(alias)
        if parts.rank in ("male", "married") and parts.surname and not parts.given:
            counts[parts.surname] += count
    min_count = MIN_TITLED_SHARE * sum(character.aliases.values())
    return [surname for surname, count in counts.items() if count >= min_count]
