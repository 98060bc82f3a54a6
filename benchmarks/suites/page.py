"""The errors that a reader would find among a book's main characters, against an annotation.

The page is the 20 most mentioned characters, every label between two of them, and the colours of
their 30 heaviest relations. It is taken from the result, so drawing less changes nothing. Grey,
an unknown gender and a missing label are never errors; they lower the recall measures.

identity_per_page     a non-character, one person twice, two as one, another's name, or an absence
gender_per_page       wrong genders
label_per_page        false relation labels
colour_per_page       red for a harmless person or for allies; blue for a villain or for foes
mistakes_per_page     their sum
faultless             pages with no error
label_precision       labels on the page that are true
label_precision_all   the same between any two annotated characters
family_recall         spouses, parents and siblings among the major characters, labelled exactly
romance_recall        unmarried lovers among the major characters, labelled as lovers
positive_recall, negative_recall, allies_recall, foes_recall   major characters and pairs in colour
judged                page characters that the annotation covers

Traits are not scored, and a merge through a name that two people share is not detected.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from novel2graph.model import (
    DIRECTED_KINDS,
    FAMILY_KINDS,
    Character,
    Relation,
    Summary,
    get_polarity,
)
from novel2graph.training.annotations import NON_CHARACTER, Annotation
from novel2graph.training.families import Pairs, derive_relations
from suites import CLOSE_KINDS, Score

MIN_PAGE_SIZE, MAX_PAGE_SIZE = 8, 20
MIN_MENTION_COUNT, MIN_MENTION_SHARE = 5, 0.05  # The share is of the third character's mentions.
MAX_COLOURED_RELATIONS = 30
MIN_MERGED_COUNT, MIN_MERGED_SHARE = 10, 0.15  # Fewer uses of another's names are not a merge.
GENDERS = {"f": "female", "m": "male"}
COLOURS = {1: "blue", -1: "red"}


@dataclass(frozen=True)
class PageSuite:
    """`directory` holds the annotations. It is absolute, or relative to DATA/annotations."""

    directory: Path

    def find_books(self, data: Path) -> list[Path]:
        return list(self.load_annotations(data))

    def score_book(self, data: Path, book: Path, summary: Summary) -> Iterator[Score]:
        return PageScorer(self.load_annotations(data)[book], summary).generate_scores()

    def load_annotations(self, data: Path) -> dict[Path, Annotation]:
        paths = sorted((data / "annotations" / self.directory).glob("*.toml"))
        return {each.find_book(data): each for each in map(Annotation.load, paths)}


def select_page(ranked: Sequence[Character]) -> list[Character]:
    """Return the characters of `ranked`, which is by descending mentions, that a page shows."""
    return [
        character
        for rank, character in enumerate(ranked[:MAX_PAGE_SIZE])
        if rank < MIN_PAGE_SIZE
        or character.mentions >= max(MIN_MENTION_COUNT, MIN_MENTION_SHARE * ranked[2].mentions)
    ]


def match_people(annotation: Annotation, ranked: Sequence[Character]) -> dict[str, str]:
    """Return the annotated person, or NON_CHARACTER, of each id in `ranked` that has one.

    Between namesakes with equal votes, the one with no more mentioned character is preferred.
    """
    people: dict[str, str] = {}
    order = [NON_CHARACTER, *annotation.names]
    narrator = annotation.table.get("narrator")
    for character in ranked:
        votes, matched_count = defaultdict[str, float](float), 0
        for alias, count in character.aliases.items():
            owners = annotation.get_owners(alias)
            matched_count += count if owners else 0
            for person in sorted(owners, key=order.index):
                votes[person] += count / len(owners)
        if votes and 2 * matched_count >= sum(character.aliases.values()):
            people[character.id] = max(votes, key=lambda p: (votes[p], p not in people.values()))
        elif character.narrator and (narrator or not character.aliases):
            people[character.id] = narrator or NON_CHARACTER
    return people


class PageScorer:
    """Scores one result against the annotation of its book."""

    def __init__(self, annotation: Annotation, summary: Summary) -> None:
        self.annotation = annotation
        self.listed = annotation.table.get("relations", {})
        self.accepted = derive_relations([self.listed, annotation.table.get("arguable", {})])
        self.accepted["parent"] |= self.accepted["step-parent"]
        self.major = self._get_people("major")
        ranked = sorted(summary.characters, key=lambda character: -character.mentions)
        self.page = select_page(ranked)
        self.matches = match_people(annotation, ranked)
        self.people = {id_: p for id_, p in self.matches.items() if p != NON_CHARACTER}
        self.page_people = [(c, self.people[c.id]) for c in self.page if c.id in self.people]
        self.relations = sorted(summary.relations, key=lambda relation: -relation.weight)
        page_ids = {character.id for character in self.page}
        self.page_relations = [r for r in self.relations if {r.source, r.target} <= page_ids]

    def generate_scores(self) -> Iterator[Score]:
        labels = list(self._judge_labels(self.page_relations))
        errors = {
            "identity": list(self._find_identity_errors()),
            "gender": list(self._find_gender_errors()),
            "label": [f"{pair} are not {kind}" for kind, pair, is_true in labels if not is_true],
            "colour": list(self._find_colour_errors()),
        }
        for category, messages in errors.items():
            yield Score(f"{category}_per_page", len(messages), detail="; ".join(messages))
        error_count = sum(map(len, errors.values()))
        yield Score("mistakes_per_page", error_count)
        yield Score("faultless", error_count == 0)
        for *_, is_true in labels:
            yield Score("label_precision", is_true)
        for kind, pair, is_true in self._judge_labels(self.relations):
            yield Score("label_precision_all", is_true, detail=f"{kind} {pair}")
        yield from self._score_label_recall({(kind, pair) for kind, pair, _ in labels})
        yield from self._score_colour_recall()
        for character in self.page:
            yield Score("judged", character.id in self.matches, detail=character.name)

    def _get_people(self, key: str) -> set[str]:
        return set(self.annotation.table.get(key, "").split())

    def _find_listed_pairs(self, kind: str) -> Pairs:
        """Return the ordered pairs listed as `kind`. A parent's children are listed siblings."""
        keys = ("sibling", "parent") if kind == "sibling" else (kind,)
        return derive_relations([{key: self.listed.get(key, []) for key in keys}])[kind]

    def find_major_pairs(self, kind: str) -> list[tuple[str, str]]:
        """Return the pairs of major characters listed as `kind`, a symmetric pair only once."""
        pairs = sorted(filter(self.major.issuperset, self._find_listed_pairs(kind)))
        return [pair for pair in pairs if kind in DIRECTED_KINDS or pair[0] < pair[1]]

    def _match_pairs(
        self, relations: Sequence[Relation]
    ) -> Iterator[tuple[Relation, tuple[str, str]]]:
        """Yield each of `relations` that joins annotated people, with those people."""
        for relation in relations:
            if relation.source in self.people and relation.target in self.people:
                yield relation, (self.people[relation.source], self.people[relation.target])

    def _find_identity_errors(self) -> Iterator[str]:
        alter_egos = self.accepted["alter-ego"]
        shown_names: dict[str, str] = {}
        merged_people = set()
        for character in self.page:
            name, person = character.name, self.matches.get(character.id)
            own = {person, *(other for one, other in alter_egos if one == person)}
            if person == NON_CHARACTER:
                yield f"{name} is no character"
            elif person in shown_names:
                yield f"{name} and {shown_names[person]} are one person"
            elif person:
                shown_names[person] = name
                owners = self.annotation.get_owners(name) - {NON_CHARACTER}
                if owners and owners.isdisjoint(own):
                    yield f"{person} is shown under another's name, {name}"
            for other in sorted(self._find_included_people(character) - own):
                merged_people.add(other)
                yield f"{name} includes {other}"
        disguised = {other for one, other in alter_egos if one in shown_names}
        for person in sorted(self.major - {*shown_names, *merged_people, *disguised}):
            yield f"{person} is absent"

    def _find_included_people(self, character: Character) -> set[str]:
        """Return the people whose unshared names are a large part of the aliases of `character`."""
        counts = Counter[str]()
        for alias, count in character.aliases.items():
            if len(owners := self.annotation.get_owners(alias)) == 1:
                counts[min(owners)] += count
        threshold = max(MIN_MERGED_COUNT, MIN_MERGED_SHARE * sum(character.aliases.values()))
        return {person for person, count in counts.items() if count >= threshold} - {NON_CHARACTER}

    def _find_gender_errors(self) -> Iterator[str]:
        for character, person in self.page_people:
            expected = GENDERS.get(self.annotation.table["characters"][person].lstrip()[0])
            if expected and character.gender not in ("unknown", expected):
                yield f"{character.name} is not {character.gender}"

    def _find_colour_errors(self) -> Iterator[str]:
        for character, person in self.page_people:
            wrong_polarity = 1 if person in self._get_people("negative") else -1
            is_mixed = person in self._get_people("mixed")
            if get_polarity(character.sentiment) == wrong_polarity and not is_mixed:
                yield f"{character.name} is {COLOURS[wrong_polarity]}"
        for kind, wrong_polarity in (("foes", 1), ("allies", -1)):
            listed = self._find_listed_pairs(kind)
            for relation, pair in self._match_pairs(self.page_relations[:MAX_COLOURED_RELATIONS]):
                if pair in listed and get_polarity(relation.sentiment) == wrong_polarity:
                    yield f"{pair} is {COLOURS[wrong_polarity]}"

    def _judge_labels(
        self, relations: Sequence[Relation]
    ) -> Iterator[tuple[str, tuple[str, str], bool]]:
        """Yield the kind, pair and truth of each label of `relations` that the annotation covers.

        "friend" and "enemy" are covered only where they contradict it.
        """
        contradicted = {"friend": self._find_listed_pairs("foes")}
        contradicted["enemy"] = self._find_listed_pairs("allies")
        for relation, pair in self._match_pairs(relations):
            for label in relation.kinds:
                kind = "spouse" if label == "former-spouse" else label
                if kind in (*FAMILY_KINDS, "lover"):
                    yield kind, pair, pair in self.accepted[kind]
                elif pair in contradicted.get(kind, ()):
                    yield kind, pair, False

    def _score_label_recall(self, labels: set[tuple[str, tuple[str, str]]]) -> Iterator[Score]:
        labels |= {(kind, pair[::-1]) for kind, pair in labels if kind not in DIRECTED_KINDS}
        for kind in CLOSE_KINDS:
            for pair in self.find_major_pairs(kind):
                yield Score("family_recall", (kind, pair) in labels, detail=f"{kind} {pair}")
        for pair in self.find_major_pairs("lover"):
            if pair not in self.accepted["spouse"]:
                yield Score("romance_recall", ("lover", pair) in labels, detail=str(pair))

    def _score_colour_recall(self) -> Iterator[Score]:
        """Yield the colour recall scores. Of a person or pair drawn twice, the heavier counts."""
        sentiments = {person: c.sentiment for c, person in reversed(self.page_people)}
        for key, expected in (("positive", 1), ("negative", -1)):
            for person in sorted(self._get_people(key) & self.major):
                is_correct = get_polarity(sentiments.get(person)) == expected
                yield Score(f"{key}_recall", is_correct, detail=person)
        pairs = self._match_pairs(self.relations[::-1])
        pair_sentiments = {frozenset(pair): relation.sentiment for relation, pair in pairs}
        for kind, expected in (("allies", 1), ("foes", -1)):
            for pair in self.find_major_pairs(kind):
                is_correct = get_polarity(pair_sentiments.get(frozenset(pair))) == expected
                yield Score(f"{kind}_recall", is_correct, detail=str(pair))
