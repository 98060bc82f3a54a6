"""Detection of explicit relation mentions."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, groupby, islice, pairwise, permutations

from novel2graph.components.relations.nearby import NearbyReferents
from novel2graph.components.relations.phrases import (
    KinshipPhrase,
    get_quote_probabilities,
    get_speaker_and_addressee,
    matches_gender,
)
from novel2graph.components.relations.records import (
    COUPLE_KINDS,
    RelationMention,
    Triple,
)
from novel2graph.components.relations.sentences import (
    CONTEXT_MARGIN,
    NONE,
    REVERSED,
    compute_sentence_features,
    get_user_words,
    mask_mentions,
    parse_label,
)
from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.languages.kin import Construction, KinRules
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.model import Kind

MAX_MENTION_GAP = 7  # Tokens between two mentions that are classified without a pattern.
MAX_OBJECT_DISTANCE = 2  # Tokens from a verb to its object: "in love with Ivy".
NEGATED_SCORE = 0.3  # "I cannot marry you" still shows a courtship, but is not quoted for one.
# By a term's kind and end: what its two owners are to each other, and what its two referents are.
_SHARED_KINDS: Mapping[tuple[Kind, bool], tuple[Kind, Kind]] = {
    ("parent", True): ("sibling", "spouse"),
    ("parent", False): ("spouse", "sibling"),
    ("sibling", True): ("sibling", "sibling"),
}
_MentionPair = tuple[Mention, Mention]


def find_relation_mentions(
    annotated: AnnotatedDocument,
    phrases: Sequence[KinshipPhrase],
    surnames: SurnameFeatures,
    classifier: FeatureClassifier,
    rules: KinRules,
) -> list[RelationMention]:
    """Return every explicit relation mention in `annotated`, scored by `classifier`."""
    linked: list[tuple[RelationMention, _MentionPair]] = []
    spoken: list[RelationMention] = []
    nearby = NearbyReferents(annotated, rules)
    for phrase in phrases:
        if "event" in phrase.term.flags:
            continue
        if matches := list(_resolve_link(annotated, phrase)):
            linked += matches
        else:
            spoken += _find_dialogue_mentions(annotated, phrase, surnames) or [
                *_find_referent_mentions(annotated, phrase, surnames),
                *nearby.find_mentions(phrase),
            ]
    rows = [
        compute_sentence_features(mask_mentions(annotated, *pair, rules), rules)
        for _, pair in linked
    ]
    none_probabilities = classifier.predict_probability(rows, NONE)
    found = [
        *(
            relation_mention._replace(score=1 - float(none_probability))
            for (relation_mention, _), none_probability in zip(
                linked, none_probabilities, strict=True
            )
        ),
        *spoken,
        *_find_marriage_mentions(annotated, phrases),
        *_find_shared_mentions(annotated, phrases),
        *(
            RelationMention(
                Triple.from_term(relative, term, owner), construction, token, name_count=names
            )
            for relative, term, owner, token, names, construction in rules.find_statements(
                annotated, [p[:2] for p in phrases]
            )
            if matches_gender(annotated.characters_by_id[relative], term.gender)
        ),
        *_find_couple_mentions(annotated, surnames, rules),
        *_find_courtship_mentions(annotated, rules),
        *_classify_mention_pairs(annotated, phrases, classifier, rules),
    ]
    return [
        mention
        for mention in found
        if mention.triple.source != mention.triple.target
        and (rules.trusts_roles or mention.construction != "role")
    ]


def _resolve_link(
    annotated: AnnotatedDocument, phrase: KinshipPhrase
) -> Iterator[tuple[RelationMention, _MentionPair]]:
    """Yield a relation mention, with its two arguments, for each linked relative of `phrase`."""
    link, get_mention = phrase.match.link, annotated.mentions_by_token.__getitem__
    if link is None or not (owner := next(map(get_mention, link.owners), phrase.possessor)):
        return
    # In "Owen married his sister Nora", "his" is not Owen.
    excluded = {get_mention(token).character for token in link.spouses}
    for relative in _get_linked_relatives(annotated, phrase):
        if owner.character not in (relative.character, *excluded):
            relation_mention = RelationMention(
                Triple.from_term(relative.character, phrase.term, owner.character),
                link.construction,
                phrase.tokens.start,
                name_count=_count_unambiguous(annotated, relative, owner),
                probability=relative.probability * owner.probability,
            )
            yield relation_mention, _sort_mentions(relative, owner)


def _get_linked_relatives(annotated: AnnotatedDocument, phrase: KinshipPhrase) -> list[Mention]:
    """Return the linked mentions that fit the term of `phrase`: only the nearest if singular."""
    tokens = phrase.match.link.relatives if phrase.match.link else ()
    nearest = sorted(tokens, key=lambda token: abs(token - phrase.tokens.start))
    count = None if "plural" in phrase.term.flags else 1
    return [
        mention
        for mention in map(annotated.mentions_by_token.__getitem__, nearest[:count])
        if matches_gender(annotated.characters_by_id[mention.character], phrase.term.gender)
    ]


def _find_marriage_mentions(
    annotated: AnnotatedDocument, phrases: Sequence[KinshipPhrase]
) -> Iterator[RelationMention]:
    """Yield a spouse mention for each of `phrases` like "Owen married her niece Ivy"."""
    for phrase in phrases:
        for token in phrase.match.link.spouses if phrase.match.link else ():
            spouse = annotated.mentions_by_token[token]
            for relative in _get_linked_relatives(annotated, phrase):
                yield RelationMention(
                    Triple.from_parts(spouse.character, "spouse", relative.character),
                    "sentence",
                    token + 1,
                    name_count=_count_unambiguous(annotated, spouse, relative),
                    probability=spouse.probability * relative.probability,
                )


def _find_shared_mentions(
    annotated: AnnotatedDocument, phrases: Sequence[KinshipPhrase]
) -> Iterator[RelationMention]:
    """Yield the relations between the owners of each of `phrases`, and between its referents.

    Examples: "Ivy and Tom met their father", "her children, Ivy and Tom".
    """
    for token, group in groupby(phrases, lambda phrase: phrase.tokens.start):
        first, *others = group
        kinds = _SHARED_KINDS.get(first.term[:2])
        if kinds and first.possessor and (others or first.match.link):
            owners = [phrase.possessor for phrase in (first, *others) if phrase.possessor]
            ends = owners, _get_linked_relatives(annotated, first)
            for kind, mentions in zip(kinds, ends, strict=True):
                for one, other in combinations(mentions, 2):
                    triple = Triple.from_parts(one.character, kind, other.character)
                    probability = min(one.probability, other.probability)
                    yield RelationMention(triple, "shared", token, probability=probability)


def _find_dialogue_mentions(
    annotated: AnnotatedDocument, phrase: KinshipPhrase, surnames: SurnameFeatures
) -> list[RelationMention]:
    """Return the relation that `phrase` implies in dialogue, if any: "Yes, Papa", "Aunt Ivy"."""
    token, term = phrase.tokens.start, phrase.term
    speaker, addressee = get_speaker_and_addressee(annotated, token)
    if speaker is None or (phrase.possessor and phrase.possessor.character != speaker):
        return []
    titled = _get_titled_name(annotated, phrase)
    relative = titled.character if titled else addressee if phrase.is_address else None
    if (
        relative is None
        or relative == speaker
        or not matches_gender(annotated.characters_by_id[relative], term.gender)
        # "Father" to Father Pell, and his "my son", are clerical forms of address.
        or ("title" not in term.flags and not surnames.clergy.isdisjoint((speaker, relative)))
    ):
        return []
    probabilities = get_quote_probabilities(annotated, token)
    probability = probabilities.speaker * (1 if titled else probabilities.addressee)
    triple = Triple.from_term(relative, term, speaker)
    return [
        RelationMention(triple, "title" if titled else "address", token, probability=probability)
    ]


def _get_titled_name(annotated: AnnotatedDocument, phrase: KinshipPhrase) -> Mention | None:
    """Return the name that `phrase` is the title of ("Aunt Ivy") or is itself ("Mom")."""
    following = annotated.mentions_by_token.get(phrase.tokens.stop)
    if "title" in phrase.term.flags and following and following.kind == "name":
        return following
    mention = annotated.mentions_by_token.get(phrase.tokens.start)
    is_name = mention and mention.kind == "name" and mention.tokens == phrase.tokens
    return mention if is_name and "address" in phrase.term.flags else None


def _find_referent_mentions(
    annotated: AnnotatedDocument, phrase: KinshipPhrase, surnames: SurnameFeatures
) -> Iterator[RelationMention]:
    """Yield the relation of `phrase` if it is a resolved role or a narrator's "Aunt Ivy".

    An example of a resolved role is "said her mother".
    """
    token, owner = phrase.tokens.start, phrase.possessor
    referent = annotated.mentions_by_token.get(token)
    construction: Construction = "role"
    if owner is None:
        owner, referent = phrase.narrator, _get_titled_name(annotated, phrase)
        construction = "title"
    if (
        owner
        and referent
        and surnames.clergy.isdisjoint((owner.character, referent.character))
        and matches_gender(annotated.characters_by_id[referent.character], phrase.term.gender)
    ):
        yield RelationMention(
            Triple.from_term(referent.character, phrase.term, owner.character),
            construction,
            token,
            probability=owner.probability * referent.probability,
        )


def _find_couple_mentions(
    annotated: AnnotatedDocument, surnames: SurnameFeatures, rules: KinRules
) -> Iterator[RelationMention]:
    """Yield a spouse mention for each joint title in `annotated`: "Mr. and Mrs. Pell"."""
    lower = annotated.document.lower
    titles = {prefix.split()[0] for prefix in rules.couple_titles}
    for start in (token + 2 for token in annotated.document.find_tokens(titles)):
        mention = annotated.mentions_by_token.get(start)
        if mention is None or mention.kind != "name" or mention.tokens.start != start:
            continue
        rank = rules.couple_titles.get(rules.separator.join(lower[start - 2 : start]))
        if rank and (
            husband := surnames.find_husband(annotated.document.get_text(mention.tokens), rank)
        ):
            yield RelationMention(
                Triple.from_parts(husband, "spouse", mention.character), "couple", start
            )


def _find_courtship_mentions(
    annotated: AnnotatedDocument, rules: KinRules
) -> Iterator[RelationMention]:
    """Yield a `lover` mention for each verb of courtship between two people: "Owen loved Ivy"."""
    document = annotated.document
    pairs = _find_pairs_near(annotated, document.find_tokens(rules.courtship_verbs))
    for (first, second), token in pairs.items():
        is_object = (
            0 < second.tokens.start - token <= MAX_OBJECT_DISTANCE
            and document.lower[second.tokens.start] not in rules.possessives
            and rules.genitive not in document.lower[second.tokens.stop : second.tokens.stop + 1]
        )
        if is_object and first.tokens.stop <= token:
            is_negated = not rules.negations.isdisjoint(
                document.lower[max(0, first.tokens.start - 1) : token]
            )
            yield RelationMention(
                Triple.from_parts(first.character, "lover", second.character),
                "courtship",
                token,
                rules.courtship_verbs[document.lower[token]] * (NEGATED_SCORE if is_negated else 1),
                probability=first.probability * second.probability,
                agent=first.character,
            )


def _classify_mention_pairs(
    annotated: AnnotatedDocument,
    phrases: Sequence[KinshipPhrase],
    classifier: FeatureClassifier,
    rules: KinRules,
) -> Iterator[RelationMention]:
    """Yield the relations that `classifier` predicts near event terms and user-labelled words.

    Example: "Owen married Ivy".
    """
    user_words = get_user_words(classifier)
    kinds = {
        tokens.start: (*COUPLE_KINDS, "former-spouse")
        if term.kind in COUPLE_KINDS
        else (term.kind, term.kind + REVERSED)
        for tokens, term, *_ in phrases
        if "event" in term.flags
    }
    near = _find_pairs_near(annotated, [*kinds, *annotated.document.find_tokens(user_words)])
    pairs = {_replace_object(annotated, pair, token, rules): token for pair, token in near.items()}
    rows = [
        compute_sentence_features(mask_mentions(annotated, *pair, rules), rules, user_words)
        for pair in pairs
    ]
    for (pair, token), probabilities in zip(
        pairs.items(), classifier.predict_probabilities(rows), strict=True
    ):
        label = classifier.labels[probabilities.argmax()]
        if label in kinds.get(token, classifier.labels) and label != NONE:
            triple = parse_label(label, pair[0].character, pair[1].character)
            construction: Construction = "sentence" if token in kinds else "taught"
            yield RelationMention(
                triple,
                construction,
                token,
                float(probabilities.max()),
                _count_unambiguous(annotated, *pair),
                probability=pair[0].probability * pair[1].probability,
            )


def _replace_object(
    annotated: AnnotatedDocument, pair: _MentionPair, token: int, rules: KinRules
) -> _MentionPair:
    """Return `pair` with the subject of the verb at `token`: "Owen left Ivy and married Ann"."""
    document, (first, second) = annotated.document, pair
    if first.tokens.stop < token and document.lower[token - 1] in rules.conjunctions:
        earlier = range(document.get_sentence(token).start, first.tokens.start)
        subject = next(filter(None, map(annotated.mentions_by_token.get, earlier)), None)
        if subject and subject.tokens.start == earlier.start and subject.kind != "role":
            return subject, second
    return pair


def _find_pairs_near(
    annotated: AnnotatedDocument, tokens: Collection[int]
) -> Mapping[_MentionPair, int]:
    """Map consecutive mention pairs to the one of `tokens` between or near them."""
    mentions, sentence_indices = annotated.mentions, annotated.document.sentence_indices

    def take_two(indices: range) -> list[Mention]:
        return list(islice((mentions[n] for n in indices if mentions[n].kind != "role"), 2))

    pairs = {}
    for token in tokens:
        following = bisect_left(mentions, token, key=lambda mention: mention.tokens.start)
        before = take_two(range(following - 1, -1, -1))
        for first, second in pairwise(before[::-1] + take_two(range(following, len(mentions)))):
            indices = (first.tokens.start, token, second.tokens[-1])
            gap = second.tokens.start - first.tokens.stop
            is_between = first.tokens.stop <= token < second.tokens.start
            # "Ivy and Owen married", but not the vocative of "Nora, I married".
            is_joined = gap == 1 and annotated.document.lower[first.tokens.stop].isalpha()
            is_close = (
                first.tokens.start - CONTEXT_MARGIN < token < second.tokens.stop + CONTEXT_MARGIN
            )
            if (
                first.character != second.character
                and len({sentence_indices[index] for index in indices}) == 1
                and (gap <= MAX_MENTION_GAP if is_between else is_joined)
                and is_close
            ):
                pairs[first, second] = token
    return pairs


def _count_unambiguous(annotated: AnnotatedDocument, *arguments: Mention) -> int:
    """Count the `arguments` that are names or unambiguous pronouns in `annotated`.

    The count is 2 in "Ivy met her sister Nora".
    """
    sentence = annotated.document.get_sentence(arguments[0].tokens.start)
    count = 0
    for argument, other in permutations(arguments):
        earlier = map(annotated.mentions_by_token.get, range(sentence.start, argument.tokens.start))
        named = {mention.character for mention in earlier if mention and mention.kind == "name"}
        gender = annotated.characters_by_id[argument.character].gender
        antecedents = {
            candidate
            for candidate in named - {other.character}
            if matches_gender(annotated.characters_by_id[candidate], gender)
        }
        count += argument.kind == "name" or antecedents == {argument.character}
    return count


def _sort_mentions(one: Mention, other: Mention) -> _MentionPair:
    return (one, other) if one.tokens.start < other.tokens.start else (other, one)
