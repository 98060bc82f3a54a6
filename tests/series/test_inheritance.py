from novel2graph.model import Chapter, Character, Evidence, Relation, Span, Summary
from novel2graph.series.linker import LinkHints, SeriesLinker
from novel2graph.series.overview import combine_volumes

CHARACTERS = tuple(
    Character(name.lower(), f"{name} Pell", {f"{name} Pell": 50}, 50, gender)
    for name, gender in {"Ivy": "female", "Nora": "female", "Owen": "male"}.items()
)
PASSAGES = (Span(2, 6),)


def build_volume(*lines, characters=CHARACTERS):
    relations = tuple(
        Relation(source, target, 5, None, (kind,), (), {kind: Evidence(float(score), PASSAGES)})
        for source, kind, target, score in map(str.split, lines)
    )
    chapters = (Chapter("One", 0, 10),)
    return Summary("A Book", None, "en", {}, chapters, characters, relations, (), (), "x" * 10)


def link_volumes(*volumes):
    linker = SeriesLinker(True, None)
    for volume in volumes:
        series, linked = linker.link_volume(volume, LinkHints({}))
        series.volumes.append(linked)
    return series.volumes


def get_labels(summary):
    return {f"{r.source} {kind} {r.target}" for r in summary.relations for kind in r.kinds}


def test_family_passes_forward_and_not_backward():
    first, second = link_volumes(
        build_volume("owen parent ivy .99"), build_volume("ivy sibling nora .99")
    )
    assert get_labels(first) == {"owen parent ivy"}
    assert get_labels(second) == {"owen parent ivy", "ivy sibling nora", "owen parent nora"}


def test_romance_and_absent_characters_are_not_inherited():
    first = build_volume("ivy lover owen .9", "ivy sibling nora .9")
    _, second = link_volumes(first, build_volume(characters=CHARACTERS[::2]))
    assert get_labels(second) == set()


def test_an_earlier_marriage_replaces_lover_and_a_divorce_replaces_it():
    volumes = link_volumes(
        build_volume("ivy spouse owen .99"),
        build_volume("ivy lover owen .9"),
        build_volume("ivy former-spouse owen .8"),
        build_volume(),
    )
    kinds = [volume.relations[0].kinds for volume in [*volumes, combine_volumes(volumes)]]
    assert kinds == [("spouse",)] * 2 + [("former-spouse",)] * 3


def test_the_overview_keeps_the_passage_of_the_volume_that_states_the_kind():
    volumes = link_volumes(build_volume("owen parent ivy .9"), build_volume())
    assert volumes[1].relations[0].evidence["parent"] == Evidence(0.9)
    assert combine_volumes(volumes).relations[0].evidence["parent"] == Evidence(0.9, PASSAGES)
