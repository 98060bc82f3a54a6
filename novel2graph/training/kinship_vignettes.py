"""Training samples from the model-written vignettes in `training_data/en/family-vignettes.toml`.

They teach the relation scorer how a short modern text introduces a relative, and what only looks
like a family.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from novel2graph.batch.cache.stages import BookStageCache
from novel2graph.batch.cache.store import Cache
from novel2graph.corrections.records import Corrections
from novel2graph.files import TRAINING_DATA
from novel2graph.languages.language import load_language
from novel2graph.model import Character
from novel2graph.pipeline import Pipeline
from novel2graph.readers import book_from_text
from novel2graph.training.annotations import Annotation
from novel2graph.training.kinship_samples import Sample, generate_samples

NARRATOR = "I"
_RELATION = re.compile(r"(.+?) ([a-z-]+) (.+)")


def generate_vignette_samples(pipeline: Pipeline) -> Iterator[Sample]:
    """Yield a sample for each vignette, as the English `pipeline` reads it."""
    path = TRAINING_DATA / "en" / "family-vignettes.toml"
    for index, vignette in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["vignette"]):
        book = book_from_text(vignette["text"].replace("\n", "\n\n"))
        annotated = pipeline.annotate_book(book, Corrections(), BookStageCache(Cache(), ""))
        annotation = build_annotation(f"vignettes/{index}", vignette, annotated.characters)
        yield from generate_samples(annotation, annotated, pipeline)


def build_annotation(
    book: str, vignette: Mapping[str, Sequence[str]], characters: Sequence[Character]
) -> Annotation:
    """Return the annotation of `characters` with the relations of `vignette`.

    A "Mom" that `vignette` does not list may be another character's alias, so is not annotated.
    """
    terms = load_language("en").kin.terms
    ids = {
        name: c.id for c in characters for alias in c.aliases for name in (alias, *alias.split())
    }
    ids |= {alias: c.id for c in characters for alias in c.aliases}
    ids[NARRATOR] = next((c.id for c in characters if c.narrator), NARRATOR)
    tables = {key: defaultdict[str, list[str]](list) for key in ("relations", "arguable")}
    listed = set()
    for key, table in tables.items():
        for source, kind, target in _RELATION.findall("\n".join(vignette.get(key, ()))):
            pair = [ids.get(name, name.replace(" ", "-")) for name in (source, target)]
            table[kind.removeprefix("former-")].append(" ".join(pair))
            listed.update(pair)
    rows = {
        c.id: f"?: {' | '.join(c.aliases)}"
        for c in characters
        if c.id in listed or c.name.lower() not in terms
    }
    return Annotation({"book": book, "characters": rows, "narrator": ids[NARRATOR]} | tables)
