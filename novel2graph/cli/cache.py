"""Remove every copy of book text from the cache. Downloaded models are kept.

example:
  novel2graph cache clear
"""

import argparse

from novel2graph.cli.terminal import format_count, print_stdout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["clear"], help="remove the texts and the results")


def run_command(_args: argparse.Namespace) -> int:
    from novel2graph.batch.cache.store import clear_cache
    from novel2graph.files import get_cache_directory

    removed = clear_cache()
    for directory, sizes in removed.items():
        file_count = format_count(len(sizes), "file")
        print_stdout(f"Removed {file_count} ({sum(sizes) / 1e6:.1f} MB) from {directory}")
    if not removed:
        print_stdout(f"The cache in {get_cache_directory()} holds no book text.")
    return 0
