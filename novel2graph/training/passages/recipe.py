"""The recipe that builds a passage model and its card from the labelled passages."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from novel2graph.components.passages.classifier import get_model_paths
from novel2graph.files import write_atomically
from novel2graph.ml.encoders import OnnxTextModel
from novel2graph.ml.hub import configure_hub_client
from novel2graph.ml.weights import ModelCard
from novel2graph.model import LanguageCode
from novel2graph.training.passages import distillation
from novel2graph.training.passages.augmentation import Augmenter
from novel2graph.training.passages.corpus import (
    load_templates,
    read_labelled_examples,
    read_unlabelled_examples,
)
from novel2graph.training.passages.examples import (
    Example,
    build_targets,
    derive_rare_relations,
    replace_kinship_words,
    swap_characters,
)
from novel2graph.training.passages.recurrent import Ensemble, RecurrentClassifier, reduce_vectors
from novel2graph.training.passages.scoring import score_predictions
from novel2graph.training.passages.student import (
    LAYER_COUNT,
    PADDING_ID,
    WIDTH,
    Student,
    build_tokenizer,
    export_model,
    prune_vocabulary,
)

TEACHER_MODEL = "FacebookAI/roberta-large"
# The model whose input vectors a student starts from, and the entries of its vocabulary to keep.
EMBEDDING_SOURCES = {
    "en": ("sentence-transformers/all-MiniLM-L6-v2", r"(##)?([a-z]+|[!-~«»—–…£])"),
    "zh": ("google-bert/bert-base-chinese", r"[一-鿿!-~«»、。，！？：；《》]"),
}
DISTILLATION_REPEAT_COUNT = 3  # Of each labelled example.
MEMBER_COUNT = 4
VARIANT_COUNT, TEMPLATE_EXAMPLE_COUNT = 30_000, 28_000  # For each member of the ensemble.
REFINEMENT_COUNT = 3500  # More of each, in a second pass.


class TrainingReport(NamedTuple):
    """The sentences of a model card that say how a student was trained, and on what."""

    method: str
    data: str


def build_passage_model(
    corpus_directory: Path, output_directory: Path, language: LanguageCode
) -> None:
    """Write the model of `language`, its tokenizer and its card to `output_directory`."""
    configure_hub_client()
    training, held_out = read_labelled_examples(corpus_directory, language)
    vectors, tokenizer = load_input_vectors(language)
    torch.manual_seed(0)
    model: Student | Ensemble
    if language == "en":
        model = Student(vectors)
        unlabelled = list(read_unlabelled_examples(corpus_directory))
        report = distil_student(model, tokenizer, training, unlabelled)
    else:
        vectors = reduce_vectors(vectors)
        model = Ensemble(RecurrentClassifier(vectors) for _ in range(MEMBER_COUNT))
        report = train_ensemble(model, tokenizer, training, language)
    save_model(model, tokenizer, held_out, report, language, output_directory)


def load_input_vectors(language: LanguageCode) -> tuple[Tensor, Tokenizer]:
    """Return the pretrained input vectors for `language`, and the tokenizer that indexes them."""
    from transformers import AutoModel, AutoTokenizer

    model_name, token_pattern = EMBEDDING_SOURCES[language]
    entries = AutoTokenizer.from_pretrained(model_name).get_vocab()
    vocabulary = prune_vocabulary(entries, token_pattern)
    embeddings = AutoModel.from_pretrained(model_name).get_input_embeddings().weight.detach()
    return embeddings[list(vocabulary.values())], build_tokenizer(vocabulary)


def distil_student(
    student: Student,
    tokenizer: Tokenizer,
    training: Sequence[Example],
    unlabelled: Sequence[Example],
) -> TrainingReport:
    """Train `student` on the labels that a teacher of `training` gives to `unlabelled`."""
    from transformers import AutoModel, AutoTokenizer

    rng = random.Random(0)
    teacher = distillation.Teacher(
        AutoModel.from_pretrained(TEACHER_MODEL),
        AutoTokenizer.from_pretrained(TEACHER_MODEL).backend_tokenizer,
    )
    labelled = [*training, *derive_rare_relations(training, rng)]
    distillation.train_teacher(teacher, labelled)
    examples = [
        *unlabelled,
        *distillation.swap_randomly(list(replace_kinship_words(unlabelled, rng)), rng),
        *(swap_characters(example) for example in unlabelled if example.task == "relation"),
        *distillation.swap_randomly(labelled * DISTILLATION_REPEAT_COUNT, rng),
    ]
    soft_targets = distillation.compute_soft_targets(teacher, examples)
    distillation.train_student(student, tokenizer, examples, soft_targets)
    return TrainingReport(
        f"A transformer of {LAYER_COUNT} layers and width {WIDTH}, with entity markers and masked "
        "names, as int8 ONNX. "
        f"It is distilled from a fine-tuned `{TEACHER_MODEL}` (Liu et al., MIT licence)",
        f"The teacher learnt from {len(training):,} model-labelled passages of "
        f"`training_data/passages/`, and labelled {len(unlabelled):,} more.",
    )


def train_ensemble(
    ensemble: Ensemble, tokenizer: Tokenizer, training: Sequence[Example], language: LanguageCode
) -> TrainingReport:
    """Train each member of `ensemble` on its own variants of `training` and of the templates."""
    rng, templates = random.Random(0), load_templates(language)
    augmenter, contexts = Augmenter(templates.terms, rng), [example.text for example in training]
    for member in ensemble.members:
        examples = [
            *augmenter.generate_examples(training, VARIANT_COUNT),
            *templates.generate_examples(TEMPLATE_EXAMPLE_COUNT, contexts, rng),
        ]
        distillation.train_on_labels(member, tokenizer, examples, 4e-3)
    refine_ensemble(ensemble, tokenizer, training, language)
    return TrainingReport(
        f"The mean of {MEMBER_COUNT} bidirectional LSTMs, with entity markers and masked names, as "
        "int8 ONNX. It reads one character at a time",
        f"Each learnt from {VARIANT_COUNT + REFINEMENT_COUNT:,} variants of {len(training):,} "
        "model-labelled passages of `training_data/passages/`, and "
        f"{TEMPLATE_EXAMPLE_COUNT + 3 * REFINEMENT_COUNT:,} "
        "expansions of model-written templates.",
    )


def refine_ensemble(
    ensemble: Ensemble, tokenizer: Tokenizer, training: Sequence[Example], language: LanguageCode
) -> None:
    """Train `ensemble` briefly with more of the templates that have no term, such as 和…相爱了.

    Each of those has a wording of its own, which the first pass sees only a few times.
    """
    rng, templates = random.Random(1), load_templates(language)
    torch.manual_seed(1)
    augmenter, contexts = Augmenter(templates.terms, rng), [example.text for example in training]
    sentences = [s for s in templates.sentences if s.task == "relation" and "{term}" not in s.text]
    termless = templates._replace(sentences=sentences)
    for member in ensemble.members:
        examples = [
            *augmenter.generate_examples(training, REFINEMENT_COUNT),
            *templates.generate_examples(REFINEMENT_COUNT, contexts, rng),
            *termless.generate_examples(2 * REFINEMENT_COUNT, contexts, rng),
        ]
        distillation.train_on_labels(member, tokenizer, examples, 2e-3)


def save_model(
    model: Student | Ensemble,
    tokenizer: Tokenizer,
    held_out: Sequence[Example],
    report: TrainingReport,
    language: LanguageCode,
    output_directory: Path,
) -> None:
    """Calibrate and export `model`, and write a card with its scores on `held_out`."""
    model_path, tokenizer_path = get_model_paths(language, output_directory)
    texts, targets = [example.text for example in held_out], build_targets(held_out)
    encoded = distillation.EncodedTexts(tokenizer, texts, PADDING_ID)
    logits = distillation.predict_logits(model, encoded).cpu()
    calibration = distillation.fit_calibration(logits, torch.from_numpy(targets))
    write_atomically(tokenizer_path, tokenizer.to_str().encode())
    export_model(model, calibration, model_path)
    card = ModelCard(
        "Says what one or two sentences state about one or two characters: their relation, their "
        "conduct and feeling, and whether a role or, in English, a trait is theirs.",
        f"{report.method}, and its input vectors start from "
        f"`{EMBEDDING_SOURCES[language][0]}` (Apache 2.0).",
        f"{report.data} The scores are on "
        f"{len(held_out):,} passages of held-out books, which also calibrate each head. Precision "
        "and recall are for one passage, at a probability of 0.5.",
        score_predictions(OnnxTextModel(model_path, tokenizer_path).predict(texts), targets),
    )
    markdown = card.to_markdown(model_path.stem)
    markdown = markdown.replace("novel2graph train", "python -m novel2graph.training.passages")
    write_atomically(model_path.with_suffix(".md"), markdown.encode())
