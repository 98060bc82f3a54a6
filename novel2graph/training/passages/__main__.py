"""Rebuild the passage model: `python -m novel2graph.training.passages CORPUS OUTPUT`."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild a passage model.")
    parser.add_argument("corpus", type=Path, help="the directory of the training novels")
    parser.add_argument("output", type=Path, help="the directory for the model and its card")
    parser.add_argument("--language", choices=("en", "zh"), default="en")
    arguments = parser.parse_args()
    from novel2graph.training.passages.recipe import build_passage_model

    build_passage_model(arguments.corpus, arguments.output, arguments.language)


if __name__ == "__main__":
    main()
