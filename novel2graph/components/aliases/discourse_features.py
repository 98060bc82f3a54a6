"""The features of two main characters that only speakers, pronouns and kinship terms show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from novel2graph.components.aliases.word_cues import find_cue_tokens
from novel2graph.document import NARRATION, AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameParts
from novel2graph.ml.weights import Array
from novel2graph.model import Character

SCENE_LENGTH = 400  # tokens
MIN_SURE_PROBABILITY = 0.9  # Of a speaker.
MAX_MARRIAGE_DISTANCE = 10  # Tokens from a marriage word to the bride.
KIN_CUES = ("husband", "wife", "parent", "child", "sibling")


@dataclass(frozen=True, eq=False)
class DiscourseTables:
    """Counts over `characters`. An axis of characters has one more index, for anyone else."""

    annotated: AnnotatedDocument
    characters: Sequence[Character]

    @cached_property
    def indices(self) -> dict[str | None, int]:
        return {character.id: index for index, character in enumerate(self.characters)}

    @cached_property
    def mentions(self) -> Array:
        """Rows of the start, stop, character and quotation of each mention, and if it is a name."""
        quotes, other = self.annotated.document.quote_indices, len(self.characters)
        rows = [
            (t.start, t.stop, self.indices.get(id_, other), quotes[t.start], kind == "name")
            for t, id_, kind, _ in self.annotated.mentions
        ]
        return np.fromiter(chain.from_iterable(rows), int).reshape(-1, 5).T

    @cached_property
    def quotes(self) -> Array:
        """Rows of each quotation's speaker, addressee and sure speaker. The last is narration."""
        other = len(self.characters)
        rows = [(quote.speaker, quote.hearer) for quote in self.annotated.quotes]
        indices = [[self.indices.get(id_, other) for id_ in row] for row in [*rows, (None, None)]]
        speakers, addressees = np.array(indices).T
        is_sure = [p.speaker >= MIN_SURE_PROBABILITY for p in self.annotated.quote_probabilities]
        return np.array([speakers, addressees, np.where([*is_sure, False], speakers, other)])

    @cached_property
    def scenes(self) -> Array:
        """How often each character is narrated, in each stretch of `SCENE_LENGTH` tokens."""
        starts, _, owners, quotes, _ = self.mentions
        table = np.zeros((len(self.characters) + 1, starts.max(initial=0) // SCENE_LENGTH + 1))
        np.add.at(table, (owners, starts // SCENE_LENGTH), quotes == NARRATION)
        return table

    @cached_property
    def kin_references(self) -> Array:
        """Rows of the token, owner, relative and index in `KIN_CUES` of each kinship term.

        Examples: "her mother", "Ivy's mother, Nora", "Mamma!".
        """
        document, other = self.annotated.document, len(self.characters)
        is_vocative = load_language(document.book.language).names.is_vocative
        starts, stops, owners, _, is_name = self.mentions
        by_token, names = np.full((2, len(document.words) + 3), other)
        by_token[stops - 1], names[starts[is_name > 0]] = owners, owners[is_name > 0]
        rows = []
        for cue_index, cue in enumerate(KIN_CUES):
            for token in find_cue_tokens(document, cue).tolist():
                owner = by_token[token - 1 - (document.lower[token - 1] == "'s")]
                relative = min(by_token[token], names[token + 1])
                quote = document.quote_indices[token]
                if quote != NARRATION and is_vocative(document, range(token, token + 1)):
                    owner, relative = self.quotes[:2, quote]
                rows.append((token, owner, relative, cue_index))
        return np.array(rows, int).reshape(-1, 4).T

    @cached_property
    def kinship(self) -> Array:
        """At [cue, owner, relative], the count of `kin_references`."""
        _, owners, relatives, cue_indices = self.kin_references
        table = np.zeros((len(KIN_CUES), *[len(self.characters) + 1] * 2))
        np.add.at(table, (cue_indices, owners, relatives), 1)
        return table

    def count_pairs(self, one: Array, other: Array) -> Array:
        """Return a matrix that counts each pair of character indices of `one` and `other`."""
        size = len(self.characters) + 1
        return np.bincount(one * size + other, minlength=size**2).reshape(size, size)


def compute_character_features(tables: DiscourseTables) -> Iterator[tuple[str, Array]]:
    """Yield features with a value for each character of `tables`."""
    starts, _, owners, quotes, is_name = tables.mentions
    size = len(tables.characters)

    def count(indices: Array) -> Array:
        return np.bincount(indices, minlength=size)[:size]

    names = count(owners[is_name > 0]) + 1
    yield "log_names", np.log(names)
    yield "quoted_share", count(owners[(is_name > 0) & (quotes != NARRATION)]) / names
    yield "pronoun_rate", np.log1p(count(owners[(is_name == 0) & (quotes == NARRATION)]) / names)
    yield "speech_rate", np.log1p(count(tables.quotes[2]) / names)
    yield "addressed_rate", np.log1p(count(tables.quotes[1]) / names)
    yield "is_narrator", np.array([c.narrator for c in tables.characters])
    yield "scene_share", (tables.scenes[:size] > 0).mean(axis=1)
    yield "kinship_rate", np.log1p(tables.kinship.sum(axis=(0, 2))[:size] / names)
    rules = load_language(tables.annotated.document.book.language).names
    lower, articles = tables.annotated.document.lower, rules.cue_words["article"]
    has_article = [lower[start - 1] in articles for start in starts[is_name > 0].tolist()]
    yield "article_share", count(owners[is_name > 0][has_article]) / names
    flags = np.zeros((size, 6))
    for row, character in zip(flags, tables.characters, strict=True):
        for alias, alias_count in character.aliases.items():
            parts = rules.parse_name(alias)
            row += alias_count * np.array(
                [
                    not parts.words or parts.epithet,
                    "is_kin_word" in rules.find_lexical_cues(alias),
                    len(parts.words) > 1,
                    bool(parts.given),
                    bool(parts.title),
                    _is_wife(parts),
                ]
            )
    styles = ("role", "kin_word", "full_name", "given", "titled", "wife")
    yield from zip((f"{style}_share" for style in styles), flags.T / names, strict=True)


def compare_characters(tables: DiscourseTables) -> Iterator[tuple[str, Array]]:
    """Yield features as symmetric matrices over the characters of `tables`."""
    yield from _compare_speech(tables)
    yield from _compare_kinship(tables)
    starts, stops, owners, quotes, is_name = tables.mentions
    is_present = (tables.scenes > 0).astype(float)
    shared, totals = is_present @ is_present.T, is_present.sum(axis=1)
    yield "shared_scene_share", shared / (np.minimum.outer(totals, totals) + 2)
    yield (
        "shared_scene_lift",
        np.log((shared + 1) / (np.outer(totals, totals) / len(is_present.T) + 1)),
    )
    yield "companion_similarity", _compare_profiles(shared)
    is_close = (starts[1:] - stops[:-1] <= 4) & (quotes[1:] == quotes[:-1])
    is_close &= (is_name[1:] | is_name[:-1]) > 0
    close = tables.count_pairs(owners[:-1][is_close], owners[1:][is_close])
    yield "clause_rate", np.log((close + close.T + 1) / (shared + 3))
    genders = np.array([*(c.gender for c in tables.characters), ""])
    signs = (genders == "female").astype(int) - (genders == "male")
    yield "gender_agreement", np.outer(signs, signs)


def _compare_speech(tables: DiscourseTables) -> Iterator[tuple[str, Array]]:
    document = tables.annotated.document
    is_vocative = load_language(document.book.language).names.is_vocative
    speakers, addressees, sure = tables.quotes
    starts, stops, owners, quotes, is_name = tables.mentions
    talks = tables.count_pairs(speakers, addressees)
    totals = talks.sum(axis=0) + talks.sum(axis=1)
    yield "talk_share", (talks + talks.T) / (np.minimum.outer(totals, totals) + 5)
    yield "partner_similarity", _compare_profiles(talks + talks.T)
    turns = tables.count_pairs(sure[:-1], sure[1:])
    yield "log_sure_turns", np.log1p(np.minimum(turns, turns.T))

    rows = np.flatnonzero((is_name > 0) & (quotes != NARRATION))
    spans = map(range, starts[rows].tolist(), stops[rows].tolist(), strict=True)
    is_call = np.array([is_vocative(document, span) for span in spans], bool)
    named = tables.count_pairs(sure[quotes[rows]], owners[rows])
    # People name those with whom they talk, but not themselves.
    expected = np.outer(named.sum(axis=1), named.sum(axis=0)) / (named.sum() + 1)
    yield "log_naming_count", np.log1p(named + named.T)
    yield "naming_lift", np.log((named + named.T + 1) / (expected + expected.T + 1))
    yield "namer_similarity", _compare_profiles(named.T)
    # A call is answered by the next speaker who is not the caller.
    calls = rows[is_call]
    changes = np.append(np.flatnonzero(np.diff(speakers)) + 1, len(speakers) - 1)
    replies = changes[np.searchsorted(changes[:-1], quotes[calls], "right")]
    answers = tables.count_pairs(owners[calls], sure[replies])
    shares = answers / (answers[:, :-1].sum(axis=1, keepdims=True) + 2)
    yield "answer_share", np.maximum(shares, shares.T)


def _compare_kinship(tables: DiscourseTables) -> Iterator[tuple[str, Array]]:
    kinship = tables.kinship
    stated = kinship.sum(axis=0)
    yield "log_own_relative_count", np.log1p(stated + stated.T)
    known = kinship * (1 - np.eye(len(stated)))
    known[:, -1], known[:, :, -1] = 0, 0
    roots = np.sqrt(known)
    yield "shared_relatives", np.log1p(np.einsum("car,cbr->ab", roots, roots))
    yield "shared_roles", np.log1p(np.einsum("coa,cob->ab", roots, roots))
    # A man's wife takes his surname, so "his wife" and "Mrs." with that surname are one woman.
    rules = load_language(tables.annotated.document.book.language).names
    parts = [[rules.parse_name(alias) for alias in c.aliases] for c in tables.characters]
    wives = [{p.surname for p in own if _is_wife(p)} - {""} for own in [*parts, []]]
    husbands = [{p.surname for p in own if p.gender != "female"} for own in [*parts, []]]
    is_namesake = np.array([[bool(husband & wife) for wife in wives] for husband in husbands])
    couples = known[:2].sum(axis=0) + _count_weddings(tables)
    couples = (couples + couples.T) * (1 - np.eye(len(stated)))
    links = couples @ is_namesake / (couples[:, :-1].sum(axis=1, keepdims=True) + 2)
    yield "married_name_share", np.maximum(links, links.T)


def _is_wife(parts: NameParts) -> bool:
    return parts.rank in ("married", "noble") and parts.gender == "female"


def _count_weddings(tables: DiscourseTables) -> Array:
    """Return how often two characters in `tables` are mentioned around a marriage word."""
    starts, _, owners, _, _ = tables.mentions
    tokens = find_cue_tokens(tables.annotated.document, "marriage")
    rows = np.searchsorted(starts, tokens)
    rows = rows[(rows > 0) & (rows < len(starts))]
    rows = rows[starts[rows] - starts[rows - 1] <= MAX_MARRIAGE_DISTANCE]
    return tables.count_pairs(owners[rows - 1], owners[rows])


def _compare_profiles(counts: Array) -> Array:
    """Return the cosine of the roots of each two rows of `counts`, less their own columns."""
    roots = np.sqrt(counts * (1 - np.eye(len(counts))))
    roots[:, -1] = 0
    norms = (roots**2).sum(axis=1, keepdims=True) - roots**2 + 2
    return np.asarray(roots @ roots.T / np.sqrt(norms * norms.T))
