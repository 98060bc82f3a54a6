"""Fine-tuning and evaluation of an NER model for `--ner bert` on a BIO corpus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from novel2graph.errors import BookError, UsageError
from novel2graph.extras import require_extra
from novel2graph.files import write_atomically
from novel2graph.languages.detection import detect_language
from novel2graph.ml.tagger import Tagger, resolve_model_directory
from novel2graph.training.bio import Sentence, read_bio
from novel2graph.training.entity_scores import format_score_table, score_entities
from novel2graph.training.fine_tuning import TrainingConfig, fine_tune

DEFAULT_MODELS = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}
CHECKPOINT_FILENAME = "checkpoint.pt"
CARD_FILENAME = "README.md"
CARD_TITLE = "# A name finder for novel2graph\n\n"


def train_names(
    corpus_path: Path,
    evaluation_paths: Sequence[Path],
    config: TrainingConfig,
    output_directory: Path,
    log: Callable[[str], None],
) -> str:
    """Train on the first 90% of `corpus_path`, save to `output_directory` and return the scores.

    The held-out 10% is contiguous, not sampled: adjacent sentences share names, which would
    inflate the score. Each of `evaluation_paths` is also scored.
    """
    sentences = read_bio(corpus_path)
    split_index = len(sentences) * 9 // 10
    train_set = sentences[:split_index]
    test_sets = {f"The last tenth of {corpus_path.name}": sentences[split_index:]}
    test_sets |= {str(path): read_bio(path) for path in evaluation_paths}
    if not any(sentence.names for sentence in train_set):
        raise UsageError(
            f"{corpus_path} has no names before its last tenth, which is held out. "
            "Add sentences, with a blank line after each."
        )
    require_extra("bert", "novel2graph train names")
    config = replace(config, model=config.model or select_default_model(train_set))
    resolve_model_directory(config.model)  # A mistyped path fails before anything is written.
    _prepare_output_directory(output_directory)

    tagger = fine_tune(train_set, config, output_directory / CHECKPOINT_FILENAME, log)
    tagger.save(output_directory)
    log(f"Saved the model in {output_directory}. Scoring it")
    scores = "\n\n".join(
        f"{title} ({len(test_set)} sentences):\n\n{_evaluate_tagger(tagger, test_set, train_set)}"
        for title, test_set in test_sets.items()
    )
    write_atomically(
        output_directory / CARD_FILENAME,
        _format_model_card(corpus_path, len(train_set), config, scores).encode(),
    )
    (output_directory / CHECKPOINT_FILENAME).unlink(missing_ok=True)
    return scores


def select_default_model(sentences: Sequence[Sentence]) -> str:
    try:
        return DEFAULT_MODELS[detect_language(" ".join(s.passage.text for s in sentences))]
    except BookError as error:
        raise UsageError(
            "the corpus is in neither English nor Chinese. Name a model to start from with --model."
        ) from error


def _prepare_output_directory(output_directory: Path) -> None:
    """Raise before training if `output_directory` is unwritable or contains unrelated files."""
    card_path = output_directory / CARD_FILENAME
    has_own_card = card_path.is_file() and card_path.read_bytes().startswith(CARD_TITLE.encode())
    if not has_own_card and (card_path.exists() or (output_directory / "config.json").exists()):
        raise UsageError(
            f"{output_directory} has files that training would overwrite. Choose another --out."
        )
    if not has_own_card:
        write_atomically(
            card_path, f"{CARD_TITLE}Unfinished. Repeat the command to go on.\n".encode()
        )


def _evaluate_tagger(
    tagger: Tagger, test_set: Sequence[Sentence], train_set: Sequence[Sentence]
) -> str:
    predictions = tagger.predict_spans([sentence.passage for sentence in test_set])
    return format_score_table(score_entities(test_set, predictions, train_set))


def _format_model_card(
    corpus_path: Path, sentence_count: int, config: TrainingConfig, scores: str
) -> str:
    layers = "all" if config.train_layers is None else f"the top {config.train_layers}"
    return (
        f"{CARD_TITLE}`{config.model}`, fine-tuned by `novel2graph train names` on the first "
        f"{sentence_count} sentences of `{corpus_path.name}`. "
        "The licences of both apply to these weights.\n\n"
        f"Epochs: {config.epochs}. Learning rate: {config.learning_rate}. "
        f"Layers trained: {layers}. Seed: {config.seed}.\n\n"
        "Use it with `novel2graph BOOK --ner bert --ner-model THIS_DIRECTORY`.\n\n"
        f"## Scores\n\n{scores}\n"
    )
