"""Fine-tune a name finder for --ner bert on a BIO corpus, and score it on the last tenth.

Example: novel2graph train names --data corpus.bio --eval other.bio --out my-names
"""

import argparse

from novel2graph.cli.options import (
    add_model_directory_argument,
    parse_non_negative_number,
    parse_path,
    parse_positive_int,
)
from novel2graph.cli.terminal import print_stderr, print_stdout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data",
        type=parse_path,
        required=True,
        metavar="FILE",
        help="a word and its tag on each line",
    )
    add_model_directory_argument(parser, "the directory for the new model")
    add(
        "--eval",
        type=parse_path,
        action="append",
        default=[],
        metavar="FILE",
        help="also score the model on this corpus; may be repeated",
    )
    add(
        "--model",
        metavar="NAME_OR_DIR",
        help="the model to start from (default: bert-base-cased, or bert-base-chinese for Chinese)",
    )
    add(
        "--epochs",
        type=parse_positive_int,
        default=3,
        metavar="N",
        help="passes over the data (3)",
    )
    add(
        "--learning-rate",
        type=_parse_learning_rate,
        default=5e-5,
        metavar="X",
        help="its peak (5e-5)",
    )
    add(
        "--train-layers",
        type=parse_positive_int,
        metavar="N",
        help="train only the top N layers, which is faster (default: the whole model)",
    )
    add("--seed", type=int, default=0, metavar="N", help="for shuffling and dropout (0)")


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.training.bert_names import train_names
    from novel2graph.training.fine_tuning import TrainingConfig

    recipe = TrainingConfig(
        args.model or "", args.epochs, args.learning_rate, args.train_layers, args.seed
    )
    print_stdout(train_names(args.data, args.eval, recipe, args.out, print_stderr))
    return 0


def _parse_learning_rate(text: str) -> float:
    if not (rate := parse_non_negative_number(text)):
        raise argparse.ArgumentTypeError("a rate of zero would train nothing")
    return rate
