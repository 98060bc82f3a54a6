"""Small summaries for the network tests."""

from collections import Counter
from random import Random

from novel2graph.model import Chapter, Character, Episode, Relation, Summary
from novel2graph.network.corpus import CorpusEntry
from novel2graph.network.measures import Measures


def build_summary(*chapters, title="A Tale", isolates="", author=None):
    """Return a summary of `chapters`, each an edge list such as "a-b b-c:3", plus `isolates`."""
    episodes, presence = {}, {character_id: Counter({0: 1}) for character_id in isolates.split()}
    for number, chapter in enumerate(chapters):
        for edge in chapter.split():
            pair, _, weight = edge.partition(":")
            pair = tuple(sorted(pair.split("-")))
            episodes.setdefault(pair, []).append(Episode(number, float(weight or 1)))
            for character_id in pair:
                presence.setdefault(character_id, Counter())[number] += int(weight or 1)
    characters = [
        Character(
            character_id,
            character_id.title(),
            {character_id.title(): counts.total()},
            counts.total(),
            presence=tuple(counts[n] for n in range(len(chapters))),
        )
        for character_id, counts in presence.items()
    ]
    relations = [
        Relation(*pair, sum(e.weight for e in pair_episodes), episodes=tuple(pair_episodes))
        for pair, pair_episodes in episodes.items()
    ]
    return Summary(
        title,
        author,
        "en",
        {},
        tuple(Chapter(f"Chapter {n + 1}", n * 10, n * 10 + 10) for n in range(len(chapters))),
        tuple(sorted(characters, key=lambda c: -c.mentions)),
        tuple(sorted(relations, key=lambda r: -r.weight)),
        (),
        (),
    )


def build_summary_from_graph(graph, **options):
    """Return a one-chapter summary with the edges of the networkx `graph`."""
    edges = " ".join(f"p{a}-p{b}:{w}" for a, b, w in graph.edges(data="weight", default=1))
    return build_summary(
        edges, isolates=" ".join(f"p{n}" for n in graph if not graph[n]), **options
    )


def build_measures(**values):
    return Measures(*[1] * len(Measures._fields))._replace(**values)


def build_entries(sizes, effect_size):
    """Return `sizes[label]` entries per label, their densities `effect_size` deviations apart."""
    generator = Random(0)
    return [
        CorpusEntry(
            f"{label}-{n}",
            f"Book {n}",
            None,
            label,
            build_measures(
                nodes=generator.randint(20, 200),
                density=generator.gauss(0.1 + 0.01 * effect_size * label_index, 0.01),
                clustering=generator.random(),
            ),
        )
        for label_index, (label, book_count) in enumerate(sizes.items())
        for n in range(book_count)
    ]
