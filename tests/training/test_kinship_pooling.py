from dataclasses import replace

import numpy as np
import pytest
from components.pipelines import ENGLISH, load_relation_extractor
from components.relations.families import annotate_paragraphs

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.records import Triple
from novel2graph.components.relations.supports import Support
from novel2graph.errors import UsageError
from novel2graph.model import Character
from novel2graph.training.annotations import Annotation
from novel2graph.training.families import RelationLabels
from novel2graph.training.kinship_pooling import fit_models, save_models, train_scorer
from novel2graph.training.kinship_samples import generate_samples, label_couple, slice_document
from novel2graph.training.kinship_vignettes import build_annotation

NAMES = ["Ann", "Ivy", "Nora", "Owen", "Tom", "Silas"]
CHARACTERS = {name.lower(): f"?: {name}" for name in NAMES}


def test_scorer_fits_the_annotations(tmp_path):
    text = "Ivy was Tom's sister. Nora was Owen's cousin."
    table = {"characters": CHARACTERS, "relations": {"sibling": ["ivy tom"]}}
    document = annotate_paragraphs(text)
    noisy = table | {"relations": {"cousin": ["nora owen"]}}
    (sample,), (outlier,) = (
        generate_samples(Annotation(each), document, ENGLISH) for each in (table, noisy)
    )
    samples = [
        replace(each, annotation=Annotation({"book": str(index)}))
        for index, each in enumerate([sample] * 16 + [outlier] * 4)
    ]
    save_models(fit_models(samples, "en"), samples, "en", tmp_path)
    scores = load_relation_extractor(tmp_path).score_candidates(document, sample.candidates)
    assert {" ".join(triple) for triple, p in scores.items() if p > 0.5} == {"Ivy sibling Tom"}


@pytest.mark.parametrize(
    ("triple", "expected"),
    [
        ("Ivy sibling Nora", True),
        ("Owen in-law Tom", True),
        ("Ann step-parent Ivy", True),
        ("Ivy lover Tom", True),
        ("Nora relative Tom", True),
        ("Ann parent Ivy", False),
        ("Ivy parent Owen", False),
        ("Nora spouse Silas", None),
        ("Hugh parent Ivy", None),
    ],
)
def test_labels_include_implied_relations_and_skip_arguable_ones(triple, expected):
    relations = {"parent": ["owen ivy nora"], "spouse": ["ivy tom", "ann owen"]}
    table = {
        "characters": CHARACTERS,
        "relations": relations,
        "arguable": {"spouse": ["nora silas"]},
    }
    characters = [Character(name, name, {name: 1}, 1) for name in [*NAMES, "Hugh"]]
    labels = RelationLabels(Annotation(table), characters)
    assert labels.get_label(Triple.from_parts(*triple.split())) is expected


@pytest.mark.parametrize(
    ("tokens", "expected"), [(range(3), {"Ivy", "Tom"}), (range(11, 12), {"Ivy", "Owen"})]
)
def test_an_excerpt_has_no_evidence_from_other_paragraphs(tokens, expected):
    document = annotate_paragraphs("Ivy was Tom's sister, and kept bees.", "Owen married Ivy.")
    candidates = ENGLISH.relations.generate_candidates(slice_document(document, tokens))
    assert {triple.pair for triple in candidates.triples} == {frozenset(expected)}


@pytest.mark.parametrize(("tokens", "expected"), [((80, 90), False), ((10, 90), True), ((), None)])
def test_a_couple_is_dated_by_its_supports(tokens, expected):
    triple = Triple("Ivy", "spouse", "Owen")
    supports = [Support(triple, range(token, token + 1), token) for token in tokens]
    whole = RelationCandidates({}, [], {}, supports, {"statement": np.ones(len(tokens))})
    assert label_couple(whole, triple, 50, 100) is expected


def test_a_vignette_labels_its_characters_but_not_an_unlisted_kinship_name():
    names = ["Ann Pell", "Ivy", "Tom", "Mom"]
    characters = [Character(name[:3], name, {name: 1}, 1) for name in names]
    annotation = build_annotation("vignette", {"relations": ["Ann parent Ivy"]}, characters)
    labels = RelationLabels(annotation, characters)
    actual = [labels.get_label(Triple(source, "parent", "Ivy")) for source in ("Ann", "Tom", "Mom")]
    assert actual == [True, False, None]


def test_a_corpus_without_the_annotated_novels_is_refused(tmp_path):
    with pytest.raises(UsageError, match="lacks"):
        train_scorer(tmp_path, tmp_path)
