"""Build the characters of a book from its alias clusters, each under its display name."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.components.aliases.clusters import GENDERS, Clusters
from novel2graph.components.aliases.surface_forms import SurfaceForm
from novel2graph.document import EntitySpan, Mention, RecognizedEntities, ResolvedEntities
from novel2graph.languages.names import NameRules
from novel2graph.model import Character

MIN_DOUBTFUL_PROBABILITY = 0.01  # For a pair to reach the second pass.
EARLY_SHARE, MIN_EARLY_COUNT = 0.3, 5  # Of a character's name mentions; the count is added.


def build_entities(
    entities: RecognizedEntities,
    clusters: Clusters,
    names: Sequence[str],
    owners: Iterable[tuple[range, int]],
    pair_probabilities: Iterable[tuple[Sequence[int], float]] = (),
) -> ResolvedEntities:
    """Return `entities` with a character for each of `clusters` to which `owners` gives a span.

    `pair_probabilities` holds, for clusters left apart, the probability that they are one person.
    """
    ids: dict[str, None] = {}
    for name in names:
        ids[create_id(name, ids)] = None
    id_list = list(ids)
    doubtful_merges: list[dict[str, float]] = [{} for _ in names]
    for (one, other), probability in pair_probabilities:
        if probability >= MIN_DOUBTFUL_PROBABILITY:
            doubtful_merges[one][id_list[other]] = round(probability, 2)
            doubtful_merges[other][id_list[one]] = round(probability, 2)
    characters = (
        Character(id_, name, {}, 0, GENDERS[sign], doubtful_merges=merges)
        for id_, name, sign, merges in zip(
            ids, names, clusters.gender_signs.tolist(), doubtful_merges, strict=True
        )
    )
    by_span = dict(sorted(owners, key=lambda owner: owner[0].start))
    mentions = [Mention(span, id_list[cluster]) for span, cluster in by_span.items()]
    spans = [EntitySpan(s.tokens, "PER") if s.tokens in by_span else s for s in entities.spans]
    counted = count_mentions(entities.document, characters, mentions)
    return ResolvedEntities(entities.document, spans, counted, mentions)


def select_display_name(
    forms: Sequence[SurfaceForm], shared_surnames: Container[str], rules: NameRules
) -> str:
    """Return the most used of `forms`, where a full name also counts the uses of its parts."""
    total = sum(len(form.spans) for form in forms)
    counts = Counter[tuple[str, tuple[str, ...]]]()
    surname_counts = Counter[str]()
    for form in forms:
        counts[form.parts.title, form.parts.words] += len(form.spans)
        if form.is_full or form.parts.title or len(form.spans) >= 3:
            surname_counts[form.parts.surname] += len(form.spans)

    # A rare surname that comes late, and is not one of `shared_surnames`, may be somebody else's.
    starts = sorted(span.start for form in forms for span in form.spans)
    early_stop = starts[int(EARLY_SHARE * total) :][:MIN_EARLY_COUNT][-1]
    early_surnames = {form.parts.surname for form in forms if form.spans[0].start <= early_stop}

    def compute_score(form: SurfaceForm) -> float:
        parts = form.parts
        count = counts[parts.title, parts.words]
        if not parts.words:
            return count / 4
        if parts.title:  # One stray "King of Orn" does not name a lead called "the King".
            return count + min(counts[parts.title, ()] / 2, 15 * count)
        if not form.is_full or form.has_initial:
            return count / 4 if parts.epithet else count
        # One stray "Ivy Green" among five hundred uses of "Ivy" is likelier to be somebody else.
        is_usual = surname_counts[parts.surname] >= max(min(3, total / 25), total / 100)
        is_usual &= (
            parts.surname in early_surnames
            or parts.surname in shared_surnames
            or 4 * surname_counts[parts.surname] >= total
        )
        given = counts["", parts.words[:1]] * is_usual
        if len(parts.words) > 2 and count < total / 10:
            given = 0  # Nobody calls Ivy "Ivy Rose Pell".
        surname = counts["", parts.words[-1:]] * (count >= max(min(3, total / 10), total / 100))
        return count + given + surname

    def is_literal(form: SurfaceForm) -> bool:
        """Return False if `form` is a courtesy name, with the parts of its bearer's full name."""
        if form.is_fixed and not form.is_full:  # Of two given names, the more used is shown.
            return True
        words = rules.parse_name(form.text).words
        return words == form.parts.words or (form.is_full and words[1:] == form.parts.words[1:])

    return max(forms, key=lambda f: (compute_score(f), is_literal(f), len(f.spans))).text
