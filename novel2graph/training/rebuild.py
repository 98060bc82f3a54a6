"""Rebuild the shipped classifiers, with their cards."""

from pathlib import Path

from novel2graph.extras import require_extra
from novel2graph.training import (
    alias_second_pass,
    aliases,
    attributes,
    chinese_aliases,
    chinese_discourse,
    chinese_encoder,
    chinese_names,
    chinese_people,
    colours,
    heads,
    kinship,
    names,
    pronoun_context,
    pronouns,
    series,
    speakers,
)
from novel2graph.training.annotations import load_annotations
from novel2graph.training.litbank import list_training_novels


def rebuild_classifiers(corpus: Path, output_directory: Path, chinese: bool = False) -> None:
    """Write the classifiers, fitted to the books in `corpus`, into `output_directory`.

    The Chinese tagger and encoder are rebuilt only if `chinese`, as they need PyTorch.
    """
    require_extra("train", "novel2graph train all")
    if chinese:
        require_extra("tagger", "novel2graph train all --chinese")
    list_training_novels(corpus / "litbank")
    for annotation in load_annotations("novels", "chinese"):
        annotation.find_book(corpus)  # A missing book fails now, not after minutes of training.
    if chinese:
        chinese_encoder.build_embedding_table(output_directory)
        chinese_names.train_tagger(corpus, output_directory)
    # Each recipe reads the books with the classifiers that come before it.
    names.train_recognizer(corpus / "litbank", output_directory)
    held_out_resolvers = aliases.train_resolver(corpus, output_directory)
    chinese_people.train_person_model(corpus, output_directory)
    chinese_aliases.train_resolver(corpus, output_directory)
    pronoun_context.train_context_model(corpus, output_directory)
    pronouns.train_pronoun_ranker(corpus, output_directory)
    speakers.train_speaker_models(corpus, output_directory)
    chinese_discourse.train_discourse_models(corpus, output_directory)
    alias_second_pass.train_merger(corpus, output_directory, held_out_resolvers)
    heads.train_all_heads(output_directory)
    colours.train_colour_models(corpus, output_directory)
    attributes.train_attribute_models(corpus, output_directory)
    kinship.train_relation_models(corpus, output_directory)
    series.train_linker(corpus, output_directory)
