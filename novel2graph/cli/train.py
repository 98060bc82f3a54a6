"""Retrain a classifier on your own examples, then use it with --classifiers DIR.

Example: novel2graph train sentiment --data my-adjectives.csv --out my-classifiers
"""

import argparse
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from novel2graph.cli import train_names
from novel2graph.cli.options import add_model_directory_argument, parse_path
from novel2graph.cli.terminal import format_count, print_stderr, print_stdout
from novel2graph.errors import UsageError
from novel2graph.files import CLASSIFIERS
from novel2graph.provenance import is_generated, is_read_only, is_replaceable

TASKS = {
    "sentiment": "the colours of characters and ties; labels: positive, negative, neutral",
    "gender": "gender; labels: female, male, unknown",
    "kinship": "family ties; the labels are in training_data/README.md",
}
# The names of the files that each task writes. `all` writes those of the shipped classifiers.
_OUTPUT_NAMES = {
    "sentiment": r"(sentiment|relation)-(en|zh)\.(npz|md)",
    "gender": r"gender-(en|zh)\.(npz|md)",
    "kinship": r"kinship-((bayes-)?(en|zh)\.(npz|md)|(en|zh)-added\.csv)",
    "names": r"README\.md|checkpoint\.pt|model\.safetensors|vocab\.txt"
    r"|(config|tokenizer|tokenizer_config|special_tokens_map)\.json",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="task", required=True, metavar="CLASSIFIER")

    def add_command(
        name: str,
        help_text: str,
        description: str | None,
        action: Callable[[argparse.Namespace], int],
    ) -> argparse.ArgumentParser:
        task_parser = commands.add_parser(
            name, help=help_text, description=description, formatter_class=parser.formatter_class
        )
        task_parser.set_defaults(train=action)
        return task_parser

    for task, help_text in TASKS.items():
        example = f"Example: novel2graph train {task} --data my-rows.csv --out my-classifiers"
        task_parser = add_command(
            task, help_text, f"Retrain {help_text}.\n\n{example}", _retrain_classifier
        )
        _add_row_arguments(task_parser)
        if task != "kinship":
            task_parser.add_argument(
                "--encoder", metavar="NAME", help="the one to read books with (minilm)"
            )
    help_text = "a name finder for --ner bert, from a BIO corpus"
    train_names.add_arguments(
        add_command("names", help_text, train_names.__doc__, train_names.run_command)
    )
    help_text = "every shipped classifier, with its card"
    example = "Example: novel2graph train all --corpus books --out classifiers"
    all_parser = add_command(
        "all", help_text, f"Rebuild {help_text}.\n\n{example}", _rebuild_classifiers
    )
    add = all_parser.add_argument
    add(
        "--corpus",
        type=parse_path,
        required=True,
        metavar="DIR",
        help="the training books, laid out as in docs/training.md",
    )
    add(
        "--chinese",
        action="store_true",
        help="rebuild the Chinese name tagger and encoder too",
    )
    add_model_directory_argument(all_parser, "the directory for the classifiers")


def _add_row_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data",
        type=parse_path,
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="your rows, added to the shipped ones: CSV with the columns text,label",
    )
    add(
        "--label", metavar="LABEL", help="the files are plain lists, and every entry has this label"
    )
    add_model_directory_argument(parser, "the directory for the new classifier")
    add("--language", choices=("en", "zh"), help="of the books to be read (that of the rows)")
    add(
        "--fresh",
        action="store_true",
        help="forget the rows of earlier trainings into this directory",
    )


def run_command(args: argparse.Namespace) -> int:
    if args.out.exists() and not args.out.is_dir():
        raise UsageError(f"--out {args.out} is a file. Give a directory.")
    _check_replaceable(args.out, args.task)
    status: int = args.train(args)
    return status


def _check_replaceable(output_directory: Path, task: str) -> None:
    """Raise UsageError if `task` would replace a read-only file, or one of another program.

    Classifiers are loaded by file name, so a fallback name would not work.
    """
    shipped_names = "|".join(re.escape(path.name) for path in CLASSIFIERS.iterdir())
    pattern = _OUTPUT_NAMES.get(task, f"{shipped_names}|{_OUTPUT_NAMES['kinship']}")
    for file in sorted(output_directory.glob("*")):
        if re.fullmatch(pattern, file.name, re.IGNORECASE) and not _is_replaceable(file, task):
            raise UsageError(
                f"training would overwrite {file}, which is read-only or was not written by "
                "novel2graph. Choose another --out."
            )


def _is_replaceable(file: Path, task: str) -> bool:
    """Return whether `file` may be replaced. One without a marker is judged by its sibling."""
    if task == "names":
        from novel2graph.training.bert_names import CARD_FILENAME, CARD_TITLE

        card = file.with_name(CARD_FILENAME)
        has_generated_sibling = card.is_file() and card.read_bytes().startswith(CARD_TITLE.encode())
    elif file.suffix == ".csv":
        has_generated_sibling = is_generated(
            file.with_name(file.name.replace("-added.csv", ".npz"))
        )
    else:
        return is_replaceable(file)
    return has_generated_sibling and file.is_file() and not is_read_only(file)


def _retrain_classifier(args: argparse.Namespace) -> int:
    from novel2graph.training.retraining import HEADS, get_task_labels, retrain_classifiers
    from novel2graph.training.rows import read_rows

    if args.label and not args.data:
        raise UsageError("--label has nothing to label. Give the list with --data FILE.")
    rows = [
        row for file in args.data for row in read_rows(file, get_task_labels(args.task), args.label)
    ]
    print_stderr(f"Training on the shipped rows and {format_count(len(rows), 'row')} of yours...")
    encoder = getattr(args, "encoder", None)
    scores = retrain_classifiers(
        args.task, rows, args.out, args.language, encoder, fresh=args.fresh
    )
    print_stdout(_format_score_table(scores))
    if rows and args.task in HEADS:
        print_stdout(
            "These score its guesses at other words. Your own rows always keep their labels."
        )
    options = f"--classifiers {_quote_path(args.out)}" + (
        f" --encoder {encoder}" if encoder else ""
    )
    print_stdout(f"Saved in {args.out}. To use it: novel2graph BOOK {options}")
    return 0


def _format_score_table(scores: Mapping[str, tuple[float | None, float]]) -> str:
    width = max(map(len, ["Held-out score", *scores]))
    lines = [f"{'Held-out score':{width}}  Before   After"]
    for measure, (before, after) in scores.items():
        lines.append(
            f"{measure:{width}}  {'-' if before is None else f'{before:.1%}':>6}  {after:6.1%}"
        )
    return "\n".join(lines)


def _quote_path(directory: Path) -> str:
    return f'"{directory}"' if " " in str(directory) else str(directory)


def _rebuild_classifiers(args: argparse.Namespace) -> int:
    from novel2graph.training.rebuild import rebuild_classifiers

    rebuild_classifiers(args.corpus, args.out, args.chinese)
    print_stdout(f"Saved in {args.out}.")
    return 0
