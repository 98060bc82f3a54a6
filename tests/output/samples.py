"""Small summaries for the tests of pages and reports."""

import random
from itertools import combinations

from novel2graph.model import (
    Chapter,
    Character,
    Entity,
    Episode,
    Evidence,
    Relation,
    Span,
    Summary,
)

HOSTILE_NAMES = ["Unit:7", "<Emma>", "R&D", "=Sum", "Back\\", '"Q" &amp;', "\\N", "charset="]


def build_character(name, mentions=10, gender="female", sentiment=None, **fields):
    fields.setdefault("aliases", {name: mentions})
    return Character(name, name, mentions=mentions, gender=gender, sentiment=sentiment, **fields)


def build_relation(source, target, weight=5, sentiment=None, kind=None, **fields):
    return Relation(source, target, weight, sentiment, (kind,) if kind else (), **fields)


def build_summary(
    people, ties=(), title="The Salt Road", language="en", chapters=(), entities=(), text=""
):
    people = tuple(sorted(people, key=lambda character: -character.mentions))
    ties = tuple(sorted(ties, key=lambda relation: -relation.weight))
    return Summary(title, "A. Writer", language, {}, chapters, people, ties, entities, (), text)


def build_family_summary():
    """Return two parents and five children, who all co-occur, and two unrelated characters."""
    children = ["Ivy", "Nora", "Owen", "Tilda", "Bess"]
    people = [
        build_character(name, 500 - 100 * number, "male" if name == "Owen" else "female", 0.6)
        for number, name in enumerate(children)
    ]
    people += [build_character("Mr. Pell", 90, "male"), build_character("Mrs. Pell", 80)]
    people += [
        build_character("Silas Crane", 250, "male", -0.8),
        build_character("Wren", 40, "unknown", 0.05),
    ]
    ties = [build_relation(a, b, 20, 0.5, "sibling") for a, b in combinations(children, 2)]
    ties += [
        build_relation(a, b, 10, 0.3, "parent") for a in ("Mr. Pell", "Mrs. Pell") for b in children
    ]
    ties += [build_relation("Mr. Pell", "Mrs. Pell", 15, -0.4, "spouse")]
    ties += [build_relation("Ivy", "Silas Crane", 90, -0.7), build_relation("Wren", "Nora", 4)]
    return build_summary(people, ties)


def build_random_summary(count, seed=0, first=0):
    """Return `count` characters with Zipfian mention counts and random relations."""
    rng = random.Random(seed)
    names = ["Ann", "Mrs. Whitlock", "Captain Bartholomew", "Kel'Doran", "Lady Ada de Vere"]
    people = [
        build_character(
            f"{names[number % 5]} {number}",
            3000 // (number - first + 1) + 1,
            rng.choice(["female", "male", "unknown"]),
            rng.uniform(-1, 1),
        )
        for number in range(first, first + count)
    ]
    kinds = [None] * 30 + ["sibling", "parent", "spouse", "grandparent", "cousin"]
    ties = [
        build_relation(a.id, b.id, weight, rng.uniform(-0.4, 1), rng.choice(kinds))
        for a, b in combinations(people[:60], 2)
        if (weight := round(rng.random() ** 2 * (a.mentions * b.mentions) ** 0.5 / 9))
    ]
    return build_summary(people, ties)


def build_annotated_summary():
    """Return three chapters with text and evidence, in which a friendly relation turns hostile."""
    parts = [
        "The tide was out. Ivy Pell was kind to everyone on the quay. Owen helped his sister.\n\n",
        "Silas came ashore at dusk. He smiled at Ivy </script><img src=x> and she smiled back.\n\n",
        "Then Silas cheated Ivy of the ferry. Nobody saw it but Zoë.\n\n",
    ]
    text = "".join(parts)

    def find_span(text_fragment):
        return Span(text.index(text_fragment), text.index(text_fragment) + len(text_fragment))

    def build_evidence(text_fragment):
        return Evidence(0.9, (find_span(text_fragment),))

    titles = ["Low Water", "A Stranger", "The Ferry"]
    ivy = {"aliases": {"Ivy": 20, "Pip": 10}, "evidence": {"sentiment": build_evidence("was kind")}}
    silas = {"evidence": {"introduction": build_evidence("He smiled")}}
    people = [
        build_character(
            "Ivy Pell", 30, "female", 0.8, presence=(10, 10, 10), traits=("kind",), **ivy
        ),
        build_character("Silas", 20, "male", -0.7, presence=(0, 10, 10), **silas),
        build_character("Owen", 10, "male", 0.3, presence=(10, 0, 0)),
        build_character("<i>Zoë</i>", 1, presence=(0, 0, 1)),
    ]
    episodes = (Episode(1, 4, 0.8), Episode(2, 8, -0.9))
    sibling_fields = {
        "episodes": (Episode(0, 5, 0.5),),
        "evidence": {"sibling": build_evidence("his sister")},
    }
    ties = [
        build_relation(
            "Ivy Pell",
            "Silas",
            12,
            -0.3,
            episodes=episodes,
            evidence={"sentiment": build_evidence("cheated")},
        ),
        build_relation("Owen", "Ivy Pell", 5, 0.5, "sibling", **sibling_fields),
    ]
    return build_summary(
        people,
        ties,
        chapters=tuple(
            Chapter(title, *find_span(part)) for title, part in zip(titles, parts, strict=True)
        ),
        entities=(Entity(*find_span("Ivy Pell"), "PER", "Ivy Pell"),),
        text=text,
    )
