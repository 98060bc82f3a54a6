from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from components.pipelines import ENGLISH
from components.scenes import build_entities

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.components.coreference.pronouns import PronounResolver
from novel2graph.components.quotations.hmm import LABELS, SLOT_COUNT, TRANSITION_TYPES, SpeakerHMM
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.training import pronouns, speakers
from novel2graph.training.speaker_chain import (
    build_targets,
    compute_conditional_loss,
    compute_generative_loss,
)
from novel2graph.training.speech_corpus import LabelledNovel
from novel2graph.training.speech_labels import LabelledExcerpt, read_excerpt

PAIRS = [(s, h) for s in range(3) for h in range(3) if s != h or s == 0]


def build_novel(entities, excerpt):
    return LabelledNovel(Discourse(*find_references_and_turns(entities)), excerpt)


def classify_transition(old, new):
    conditions = [new == old[::-1], new == old, new[0] == old[1], new[0] == old[0]]
    return [*conditions, new[1] == old[0], new[1] == old[1], True].index(True)


def enumerate_paths(hmm, scores, potentials):
    def compute_odds(scores, turn, old, new):
        kind = classify_transition(old, new)
        return np.exp(
            scores[turn, new[0], kind] + scores[turn, new[1], len(TRANSITION_TYPES) + kind]
        )

    steps = {
        (turn, old, new): compute_odds(scores, turn, old, new)
        * compute_odds(potentials, turn, old, new)
        / sum(compute_odds(scores, turn, old, other) for other in PAIRS)
        * hmm.speaker_emissions[turn, new[0]]
        * hmm.addressee_emissions[turn, new[1]]
        for turn, old, new in product(range(len(scores)), PAIRS, PAIRS)
    }
    for path in product(PAIRS, repeat=len(scores)):
        previous_states = [
            path[turn - 1] if position else (0, 0) for turn, position in enumerate(hmm.positions)
        ]
        yield (
            path,
            np.prod([steps[turn, previous_states[turn], new] for turn, new in enumerate(path)]),
        )


def test_posteriors_match_brute_force_enumeration():
    random = np.random.default_rng(0)
    slot_mask = np.tile(np.arange(SLOT_COUNT) < 3, (4, 1))
    hmm = SpeakerHMM(np.array([0, 1, 2, 0]), slot_mask, *random.random((2, 4, SLOT_COUNT)))
    scores = random.normal(size=(4, SLOT_COUNT, len(LABELS)))
    expected = np.zeros((4, SLOT_COUNT, SLOT_COUNT))
    for path, probability in enumerate_paths(hmm, scores, 0 * scores):
        for turn, (speaker, addressee) in enumerate(path):
            expected[turn, speaker, addressee] += probability
    total = expected[0].sum()
    assert hmm.compute_posteriors(scores) == pytest.approx(expected / total, abs=1e-6)

    loss = compute_generative_loss(scores, build_targets(hmm))
    assert float(loss) == pytest.approx(-np.log(total), rel=1e-4)


def test_second_pass_matches_brute_force_enumeration():
    random = np.random.default_rng(1)
    slot_mask = np.tile(np.arange(SLOT_COUNT) < 3, (3, 1))
    hmm = SpeakerHMM(np.arange(3), slot_mask, *random.random((2, 3, SLOT_COUNT)))
    scores, potentials = random.normal(size=(2, 3, SLOT_COUNT, len(LABELS)))
    paths = list(enumerate_paths(hmm, scores, potentials))
    expected = sum(weight for path, weight in paths if path[1] == (2, 1)) / sum(w for _, w in paths)
    assert hmm.compute_posteriors(scores, potentials)[1, 2, 1] == pytest.approx(expected, rel=1e-4)

    labels = np.ones((3, SLOT_COUNT**2))
    labels[1] = np.arange(SLOT_COUNT**2) == 2 * SLOT_COUNT + 1
    loss = compute_conditional_loss(potentials, build_targets(hmm, scores, labels))
    assert float(loss) == pytest.approx(-np.log(expected), rel=1e-3)


def test_training_on_tags_learns_speaker_alternation(tmp_path):
    lines = ['"Is it in?" said Ann.', '"No," said Ivy.', '"Why not?"', '"The wind."']
    entities = build_entities("\n\n".join(lines * 5))
    novel = build_novel(entities, LabelledExcerpt(frozenset(), {}, {}, {}))
    sample, attributor = (
        novel.build_dialogue_sample(ENGLISH.discourse.pronouns),
        ENGLISH.discourse.speakers,
    )
    ranker = speakers.train_ranker([sample] * 9, [sample], attributor.emissions, tmp_path / "s.npz")
    attributor = replace(attributor, ranker=ranker)
    annotated = replace(ENGLISH.discourse, speakers=attributor).run(entities)
    assert [quote.speaker for quote in annotated.quotes] == ["Ann", "Ivy"] * 10


def test_pronoun_ranker_trains_on_litbank_labels(tmp_path):
    files = {
        "coref/tale_brat.txt": "Ann met Ivy at the old gate .\nShe said , “ Good day to you . ”",
        "coref/tale_brat.ann": "MENTION\tT1\t0\t0\t0\t0\tAnn\tPER\tPROP\n"
        "MENTION\tT2\t0\t2\t0\t2\tIvy\tPER\tPROP\nMENTION\tT3\t1\t0\t1\t0\tShe\tPER\tPRON\n"
        "COREF\tT1\tAnn-0\nCOREF\tT2\tIvy-1\nCOREF\tT3\tIvy-1",
        "quotations/tale_brat.ann": "QUOTE\tQ1\t1\t3\t1\t9\tGood day\nATTRIB\tQ1\tIvy-1",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    entities = build_entities(
        "It was May. Ann met Ivy at the old gate. She said, “Good day to you.”"
    )
    excerpt = read_excerpt(tmp_path / "original" / "tale.txt", entities.document)
    words = entities.document.words
    assert {
        words[token_index]: referent for token_index, referent in excerpt.referents.items()
    } == {
        "Ann": "Ann-0",
        "Ivy": "Ivy-1",
        "She": "Ivy-1",
    }
    assert [words[token_index] for token_index in sorted(excerpt.speakers)] == [
        "Good",
        "day",
        "to",
        "you",
    ]

    pronouns.train_ranker(
        [build_novel(entities, excerpt)] * 600, None, tmp_path / "p.npz", "one test text"
    )
    annotator = replace(
        ENGLISH.discourse,
        pronouns=PronounResolver(FeatureClassifier.load(tmp_path / "p.npz"), None),
    )
    assert annotator.run(entities).quotes[0].speaker == "Ivy"


def test_ranker_that_predates_a_feature_still_attributes_speakers():
    ranker = ENGLISH.discourse.pronouns.ranker
    names = [name for name in ranker.columns if "clause" not in name]
    (weights, bias), *later_layers = ranker.layers
    older = FeatureClassifier(
        {name: column for column, name in enumerate(names)},
        ranker.labels,
        [(weights[[ranker.columns[name] for name in names]], bias), *later_layers],
        has_open_vocabulary=True,
    )
    annotator = replace(ENGLISH.discourse, pronouns=PronounResolver(older, ENGLISH.context_model))
    entities = build_entities('Tom came in. Ann looked up. "Go home," she said.')
    assert annotator.run(entities).quotes[0].speaker == "Ann"
