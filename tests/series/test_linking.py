import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.model import Chapter, Character, Entity, Evidence, Relation, Span, Summary
from novel2graph.series.linker import LinkHints, SeriesLinker
from novel2graph.series.overview import combine_volumes
from novel2graph.series.remapping import remap_ids

F, M = "female", "male"


def build_character(id_, gender, aliases, **fields):
    """Return a character. `aliases` is written as "Ivy 30, Ivy Pell 2"."""
    counts = {a.rpartition(" ")[0]: int(a.rpartition(" ")[2]) for a in aliases.split(", ")}
    return Character(id_, next(iter(counts)), counts, sum(counts.values()), gender, **fields)


def build_relation(source, kind, target, **fields):
    return Relation(source, target, 10, kinds=(kind,) if kind else (), **fields)


def build_summary(*records, author=None, text="x" * 100):
    characters = sorted((r for r in records if isinstance(r, Character)), key=lambda c: -c.mentions)
    relations = tuple(r for r in records if isinstance(r, Relation))
    entities = tuple(Entity(n, n + 1, "PER", c.id) for n, c in enumerate(characters))
    chapters = (Chapter("One", 0, len(text)),)
    return Summary(
        "A Book", author, "en", {}, chapters, tuple(characters), relations, entities, (), text
    )


def link_volumes(books, link=True):
    """Return the linked `books` and the number of series."""
    linker = SeriesLinker(link)
    linked = [linker.link_volume(summary, LinkHints({})) for summary in books]
    return [summary for _, summary in linked], len({series for series, _ in linked})


def find_linked_ids(*books):
    """Return the id of each display name in the last of `books`."""
    return {character.name: character.id for character in link_volumes(books)[0][-1].characters}


IVY = build_character("ivy", F, "Ivy 300, Ivy Finch 9, Miss Finch 20")
OWEN = build_character("owen", M, "Owen 200, Owen Pell 8, Mr. Pell 30")


def test_short_and_full_name_share_id_but_not_sentiment():
    ally = build_character("tam", M, "Tam 40", sentiment=0.7)
    enemy = build_character("tam-rook", M, "Tam Rook 25, Tam 30", sentiment=-0.6)
    (first, second), _ = link_volumes(
        [
            build_summary(IVY, ally),
            build_summary(IVY, enemy, build_relation("tam-rook", "enemy", "ivy")),
        ]
    )
    assert [(c.id, c.sentiment) for c in (first.characters[1], second.characters[1])] == [
        ("tam", 0.7),
        ("tam", -0.6),
    ]
    assert (second.relations[0].source, second.entities[1].character) == ("tam", "tam")


def test_changed_title_keeps_id():
    assert (
        find_linked_ids(
            build_summary(IVY, OWEN),
            build_summary(IVY, build_character("c", M, "Captain Pell 90, Owen 20")),
        )["Captain Pell"]
        == "owen"
    )


@pytest.mark.parametrize("names", ["Mrs. Pell 90", "Ivy Pell 30, Ivy 60"])
def test_married_name_keeps_id(names):
    wife = build_character("wife", F, names)
    married = build_summary(wife, OWEN, build_relation("wife", "spouse", "owen"))
    assert (
        find_linked_ids(build_summary(IVY, OWEN, build_relation("ivy", "lover", "owen")), married)[
            wife.name
        ]
        == "ivy"
    )


def test_son_with_fathers_name_is_newcomer():
    first = build_summary(IVY, OWEN, build_relation("ivy", "spouse", "owen"))
    (_, second), _ = link_volumes(
        [first, build_summary(IVY, OWEN, build_relation("ivy", "parent", "owen"))]
    )
    assert [(c.id, c.newcomer) for c in second.characters] == [("ivy", False), ("owen-2", True)]


def test_namesake_child_does_not_take_adults_id():
    laurence = build_character("laurence", M, "Laurence 300, Teddy 30")
    child, man = (
        build_character("teddy", M, "Teddy 200"),
        build_character("mr", M, "Mr. Laurence 20, Laurence 5"),
    )
    ids = find_linked_ids(build_summary(IVY, laurence), build_summary(IVY, child, man))
    assert (ids["Teddy"], ids["Mr. Laurence"]) == ("teddy", "laurence")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OWEN, build_character("new", M, "Owen 200, Owen Marsh 8")),
        (OWEN, build_character("new", F, "Mrs. Pell 200")),
        (OWEN, build_character("new", M, "Mr. Pell 100, Hugh Pell 8")),
        (
            build_character("old", M, "Mr. Pell 90, Owen Pell 3"),
            build_character("new", M, "Mr. Pell 90, Zorl Pell 8"),
        ),
        (build_character("old", M, "Dick 1"), build_character("new", M, "Dick 900, Dick Moor 30")),
        (build_character("old", F, "Mary 3"), build_character("new", F, "Mary 4")),
        (
            build_character("old", M, "King 40, King Orm 20"),
            build_character("new", M, "King 40, King Bram 20"),
        ),
        (
            build_character("old", M, "Louis XIII 40, Louis 9"),
            build_character("new", M, "Louis XIV 40, Louis 9"),
        ),
    ],
)
def test_namesakes_get_distinct_ids(before, after):
    lead = build_character("lead", F, "Agnes Thorn 3000")
    assert (
        find_linked_ids(build_summary(lead, before), build_summary(lead, after))[after.name]
        == "new"
    )


def test_character_absent_from_one_volume_keeps_id():
    (_, _, third), _ = link_volumes(
        [
            build_summary(IVY, OWEN),
            build_summary(IVY),
            build_summary(IVY, build_character("o", M, "Owen Pell 9")),
        ]
    )
    assert [(c.id, c.newcomer) for c in third.characters] == [("ivy", False), ("owen", False)]


def test_earlier_aliases_merge_two_characters():
    wife = build_character("ivy", F, "Ivy 300, Mrs. Pell 40")
    fragments = build_character("aunt", F, "Aunt Ivy 50"), build_character("mrs", F, "Mrs. Pell 30")
    later = build_summary(
        *fragments, OWEN, build_relation("aunt", None, "owen"), build_relation("owen", None, "mrs")
    )
    (_, second), _ = link_volumes([build_summary(wife, OWEN), later])
    assert [(c.id, c.mentions) for c in second.characters] == [("owen", 238), ("ivy", 80)]
    assert [relation.weight for relation in second.relations] == [20]


@pytest.mark.parametrize(
    ("others", "author", "series"),
    [
        ([IVY, OWEN], None, 1),
        (
            [build_character("i", F, "Ivy 300"), build_character("h", M, "Hugh Dale 200")],
            "A. Writer",
            2,
        ),
        ([IVY, build_character("h", M, "Hugh Dale 200")], None, 2),
        ([IVY, build_character("h", M, "Hugh Dale 200")], "A. Writer", 1),
    ],
)
def test_automatic_linking_requires_clear_overlap(others, author, series):
    books = [build_summary(IVY, OWEN, author="A. Writer"), build_summary(*others, author=author)]
    assert link_volumes(books, link=None)[1] == series


def test_unrelated_book_does_not_end_series():
    unrelated = build_summary(build_character("hugh", M, "Hugh Dale 200"))
    assert (
        link_volumes([build_summary(IVY, OWEN), unrelated, build_summary(IVY, OWEN)], link=None)[1]
        == 2
    )


NAMES = [
    "Ivy",
    "Ivy Pell",
    "Mrs. Pell",
    "Miss Pell",
    "Owen",
    "Mr. Pell",
    "King",
    "Little Owen",
    "-",
]
CHARACTER_LISTS = st.lists(
    st.tuples(
        st.sampled_from([F, M, "unknown"]),
        st.dictionaries(st.sampled_from(NAMES), st.integers(1, 99), max_size=3),
    ),
    max_size=5,
)


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(CHARACTER_LISTS, min_size=2, max_size=4))
def test_linking_preserves_mentions_and_earlier_volumes(character_lists):
    books = [
        build_summary(
            *(
                Character(f"p{n}", "P", counts, sum(counts.values()) + 1, gender)
                for n, (gender, counts) in enumerate(characters)
            )
        )
        for characters in character_lists
    ]
    linked, _ = link_volumes(books)
    assert linked[:-1] == link_volumes(books[:-1])[0]
    for before, after in zip(books, linked, strict=True):
        assert len({c.id for c in after.characters}) == len(after.characters)
        assert sum(c.mentions for c in after.characters) == sum(
            c.mentions for c in before.characters
        )


def test_overview_has_one_chapter_per_volume():
    evidence = {"spouse": Evidence(0.9, (Span(4, 8),))}
    first = build_summary(
        IVY, OWEN, build_relation("ivy", "lover", "owen", sentiment=1.0), text="Ivy met Owen. "
    )
    second = build_summary(
        OWEN,
        IVY,
        build_relation("owen", "spouse", "ivy", sentiment=0.0, evidence=evidence),
        text="His wife.",
    )
    overview = combine_volumes([first, build_summary(OWEN), second])
    (couple,) = overview.relations
    assert [(c.id, c.presence) for c in overview.characters] == [
        ("owen", (238, 238, 238)),
        ("ivy", (329, 0, 329)),
    ]
    assert (couple.kinds, couple.weight, couple.sentiment) == (("spouse",), 20, 0.5)
    assert [(episode.chapter, episode.sentiment) for episode in couple.episodes] == [(0, 1), (2, 0)]
    assert overview.text[slice(*couple.evidence["spouse"].passages[0])] == "wife"


def test_overview_lists_each_author_once():
    authors = ["Ann Pell", "Mrs. A. Pell", None, "Hugh Dale"]
    assert (
        combine_volumes([build_summary(IVY, author=name) for name in authors]).author
        == "Ann Pell, Hugh Dale"
    )


@pytest.mark.parametrize(("names", "id_"), [("Owen 200", "boy"), ("Owen 200, Owen Pell 8", "owen")])
def test_nephew_is_newcomer_unless_full_name_matches(names, id_):
    later = build_summary(
        IVY, build_character("boy", M, names), build_relation("ivy", "parent", "boy")
    )
    assert (
        find_linked_ids(build_summary(IVY, OWEN, build_relation("ivy", "sibling", "owen")), later)[
            "Owen"
        ]
        == id_
    )


@pytest.mark.parametrize(
    ("old_aliases", "new_aliases"),
    [
        ("Clara 4", "Clara 700, Clara Voss 12, Miss Voss 30"),
        ("Emily 6, Emily Dunn 2", "Emily 500, Emily Hart 9"),
        ("Lucy 3", "Lucy 600"),
    ],
)
def test_new_lead_does_not_take_id_of_minor_namesake(old_aliases, new_aliases):
    lead = build_character("agnes", F, "Agnes Thorn 2000")
    minor, heroine = build_character("old", F, old_aliases), build_character("new", F, new_aliases)
    ids = find_linked_ids(build_summary(lead, OWEN, minor), build_summary(lead, OWEN, heroine))
    assert ids[heroine.name] == "new"


@pytest.mark.parametrize("title", ["Lord Ashby", "Mr. Ashby", "Colonel Ashby"])
def test_heir_keeps_own_id_under_fathers_title(title):
    father = build_character("father", M, f"{title} 120")
    son = build_character("son", M, "Hugh 150, Hugh Ashby 6")
    heir = build_character("heir", M, f"{title} 90, Hugh 60")
    first = build_summary(IVY, father, son, build_relation("father", "parent", "son"))
    assert find_linked_ids(first, build_summary(IVY, heir))[title] == "son"


@pytest.mark.parametrize("fragment", ["Mr Pell 1", "Owen Pell 2", "Honest Owen 2"])
def test_fragment_of_an_earlier_character_does_not_take_the_link(fragment):
    first = build_summary(IVY, OWEN, build_character("fragment", M, fragment))
    later = build_character("new", M, "Mr. Pell 30, Owen 20, Honest Owen 3")
    assert find_linked_ids(first, build_summary(IVY, later))["Mr. Pell"] == "owen"


def test_grandson_with_one_of_grandfathers_names_keeps_own_id():
    elder = build_character("elder", M, "Mr. Ashby 80, Ashby 9, Giles Ashby 4")
    grandson = build_character("grandson", M, "Robin 600, Mr. Robin 3")
    adult = build_character("adult", M, "Mr. Robin 36, Mr. Ashby 8, Uncle Robin 4")
    ids = find_linked_ids(build_summary(IVY, elder, grandson), build_summary(IVY, adult))
    assert ids["Mr. Robin"] == "grandson"


def test_hints_override_model():
    linker = SeriesLinker(link=True)
    linker.link_volume(build_summary(IVY, OWEN), LinkHints({}))
    later = build_summary(IVY, build_character("stranger", M, "Zorl 50"))
    hints = LinkHints({"stranger": ("Zorl", "Owen")}, newcomer_ids=frozenset({"ivy"}))
    assert [c.id for c in linker.link_volume(later, hints)[1].characters] == ["ivy-2", "owen"]


def test_doubtful_merges_follow_remapped_ids():
    summary = build_summary(
        build_character("a", F, "Ann 9", doubtful_merges={"b": 0.4, "c": 0.2, "hidden": 0.3}),
        build_character("b", F, "Annie 8", doubtful_merges={"a": 0.4, "c": 0.3}),
        build_character("c", F, "Nan 7", doubtful_merges={"a": 0.2, "b": 0.3}),
        build_character("hidden", F, "Anna 6", doubtful_merges={"a": 0.3}),
    )
    remapped = remap_ids(summary, {"b": "a", "c": "nan", "hidden": None})
    expected = {"a": {"nan": 0.3}, "nan": {"a": 0.3}}
    assert {c.id: c.doubtful_merges for c in remapped.characters} == expected


def test_overview_keeps_doubtful_merges_of_every_volume():
    first = build_summary(build_character("ivy", F, "Ivy 5", doubtful_merges={"owen": 0.2}), OWEN)
    overview = combine_volumes([first, build_summary(IVY)])
    assert overview.characters[0].doubtful_merges == {"owen": 0.2}


def test_named_character_does_not_take_the_id_of_an_epithet_she_seldom_bears():
    first = build_summary(IVY, build_character("witch", F, "Witch 60, Wicked Witch 50"))
    second = build_summary(IVY, build_character("grell", F, "Grell 120, Witch 19, Wicked Witch 2"))
    assert find_linked_ids(first, second) == {"Ivy": "ivy", "Grell": "grell"}
