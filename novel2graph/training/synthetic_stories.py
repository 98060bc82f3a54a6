"""Generated stories of a few lines, whose casts are known by construction.

In a novel the usage of a name outweighs its spelling, so novels alone do not teach the naming
conventions that are all a very short text has to go on.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from novel2graph.languages import load_word_table
from novel2graph.languages.english.names.parts import ANIMAL_WORDS, GIVEN_NAMES
from novel2graph.model import Book
from novel2graph.readers import book_from_text
from novel2graph.training.annotations import Annotation
from novel2graph.training.augmentation import invent_name

_SOLO_LINES = (
    "{A} crossed the yard, and {he} looked back once.",
    "After supper {A} went up to bed.",
    "It was hard to say what {A} thought of it.",
    "“That will do,” said {A}.",
    "“I doubt it,” {A} said, and {he} turned away.",
    "The door stuck, so {A} leaned on it.",
    "{A} said little that day.",
    "There was a letter for {A}.",
)
_PAIR_LINES = (
    "“Are you ready, {B}?” asked {A}.\n\n“Not yet,” said {B}.",
    "{A} and {B} took the early train.",
    "{A} glanced at {B}, and {he} sighed.",
    "“Ask {B},” said {A}.",
)
_NAMING_LINES = (
    "{A}, known as the {E}, kept the ferry.",
    "{A}, the {E}, came in from the fields.",
    "By then it was clear that {A} was the {E}.",
)
_THING_LINES = (
    "They had lived at {A} for years.",
    "The people of {A} were slow to forgive, and he knew it.",
    "The {A} lay at anchor.",
    "He was as proud as {A}.",
    "The road to {A} was flooded.",
)
# Ships, engines and inns are often named after animals, and a ship is "she".
_ANIMAL_THING_LINES = (
    "The {A} came in on the morning tide, and she was low in the water.",
    "They could hear the {A} long before they saw her.",
    "“The {A} is late again,” somebody said.",
    "The {A} took the bend too fast.",
    "He had a room at the {A}.",
)
_ANIMAL_LINES = ("“Who goes there?” said the {A}.", "“Not I,” the {A} answered.")
_COLOURS = ("", "", "Black ", "Blue ", "Golden ", "Red ", "White ")
_FILLER = "The days grew shorter, and the wind came in off the marsh without a pause."
_TRADES = ("Ferryman", "Smith", "Witch", "Hermit", "Pedlar", "Black Knight", "Old Sailor")
_WORD_NAMES = ("Sorrow", "Wick", "Thistle", "Quiet", "Rook", "Ember", "Lucky", "Frost")
_SURNAMES = ("Abbott", "Barlow", "Dyer", "Frome", "Garland", "Holt", "Lowe", "Nash", "Reed", "Voss")


@dataclass
class _Person:
    gender: str
    names: list[str]
    introduction: list[str] = field(default_factory=list)


def generate_stories(count: int) -> Iterator[tuple[Book, Annotation]]:
    """Yield `count` seeded stories, each with its annotation."""
    for seed in range(count):
        generator = random.Random(seed)
        families = (_draw_family(generator) for _ in range(generator.randint(1, 3)))
        people = list(chain.from_iterable(families))
        things = [invent_name(generator) for _ in range(generator.randint(0, 2))]
        paragraphs = list(_write_scenes(people, generator))
        lines: dict[str, tuple[str, ...]] = dict.fromkeys(things, _THING_LINES)
        animal = generator.choice(_COLOURS) + generator.choice(list(ANIMAL_WORDS)).title()
        if (draw := generator.random()) < 0.5:
            things.append(animal)
            lines[animal] = _ANIMAL_THING_LINES
        elif draw < 0.65:
            people.append(_Person("unknown", [animal]))
            lines[animal] = _ANIMAL_LINES
        for name, own_lines in lines.items():
            for line in generator.choices(own_lines, k=generator.randint(1, 5)):
                paragraphs.insert(generator.randint(0, len(paragraphs)), line.format(A=name))
        table = {
            "book": f"generated/{seed}",
            "characters": {str(n): "?: " + " | ".join(p.names) for n, p in enumerate(people)},
            "non_characters": " | ".join(things),
        }
        yield book_from_text("\n\n".join(paragraphs), title="Untitled"), Annotation(table)


def _draw_family(generator: random.Random) -> list[_Person]:
    """Return one of the usual sets of names around one surname, drawn with `generator`."""
    surname = generator.choice([generator.choice(_SURNAMES), invent_name(generator)])
    if generator.random() < 0.1:
        surname = generator.choice(list(GIVEN_NAMES)).title()  # Mr. Joy
    other_surname = invent_name(generator)
    gender = generator.choice(["female", "male"])
    formal, nickname = generator.choice(
        [row[:2] for row in load_word_table("en", "nicknames") if GIVEN_NAMES.get(row[0]) == gender]
    )
    given, title = formal.title(), "Mr." if gender == "male" else "Miss"
    full_name, short_names = f"{given} {surname}", [given, nickname.title(), f"{title} {surname}"]
    short_names += [surname] * (gender == "male")
    person = _Person(gender, [full_name, *generator.sample(short_names, generator.randint(0, 2))])
    parents = [_Person("male", [f"Mr. {surname}"]), _Person("female", [f"Mrs. {surname}"])]
    trade = generator.choice(_TRADES)
    introduction = generator.choice(_NAMING_LINES).format(A=full_name, E=trade)
    wedding = f"That autumn Miss {other_surname} married Mr. {surname}."
    bride = _Person("female", [f"Miss {other_surname}", f"Mrs. {surname}"], [wedding])
    arrangements = {
        6: [[person], [person], [_Person(gender, [given])]],
        4: [[_Person(gender, [f"{given} {name}", given]) for name in (surname, other_surname)]],
        2: [
            parents,
            [_Person("female", [f"Miss {surname}"]), parents[1]],
            [_Person(gender, [full_name, given]), *parents],
            [_Person(gender, [full_name, f"the {trade}"], [introduction])],
            [_Person(gender, [generator.choice(_WORD_NAMES)])],
        ],
        1: [
            [parents[0], bride],
            [_Person(gender, [f"the {trade}"])],
            [_Person("male", [f"Mr. {surname}", surname])],
            [_Person("male", [full_name + suffix]) for suffix in ("", " Jr.")],
        ],
    }
    return generator.choice(
        [family for weight, families in arrangements.items() for family in families * weight]
    )


def _write_scenes(people: list[_Person], generator: random.Random) -> Iterator[str]:
    """Yield a scene for each of `people`, in which the others may take part."""
    pair_rate, pause = generator.choice([0, 0.2, 0.5]), generator.choice([0, 0, 0, 5, 60, 250])
    max_line_count = generator.choice([2, 5, 10])
    for person in people:
        yield from person.introduction
        others = [other for other in people if set(other.names).isdisjoint(person.names)]
        for name in person.names:
            for _ in range(generator.randint(1, max_line_count)):
                is_pair = bool(others) and generator.random() < pair_rate
                line = generator.choice(_PAIR_LINES if is_pair else _SOLO_LINES).format(
                    A=name,
                    B=generator.choice(generator.choice(others or people).names),
                    he="he" if person.gender == "male" else "she",
                )
                yield line[0].upper() + line[1:]
        yield from [_FILLER] * pause
