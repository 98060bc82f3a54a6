"""Run novel2graph on public books and score its results. docs/accuracy.md describes the data.

python benchmarks/accuracy.py DATA [--suite page] [--options "--sentiment vader"] [--check] [-v]
python benchmarks/accuracy.py DATA --annotations training_data/annotations/novels
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from suites import Score, entities, is_error_count, pdnc
from suites.page import PageSuite

import novel2graph

SUITES = {
    **{name: PageSuite(Path(name)) for name in ("page", "page-modern", "page-chinese")},
    "cast": pdnc,
    "chapters": entities,
}
BASELINE_PATH = Path(__file__).with_suffix(".json")
# The encoder's integer arithmetic differs a little between processors.
MAX_PERCENTAGE_DROP, MAX_ERROR_COUNT_RISE = 1.0, 0.15


def get_result_path(results_directory: Path, book: Path) -> Path:
    return results_directory / book.parent.name / f"{book.stem}.json"


def write_results(books: Iterable[Path], results_directory: Path, options: str) -> None:
    """Run the command on those of `books` that have no result in `results_directory`.

    There is one run for each directory of books, since two may each hold an Emma.txt.
    """
    pending = sorted({b for b in books if not get_result_path(results_directory, b).exists()})
    for directory in dict.fromkeys(book.parent for book in pending):
        command = [sys.executable, "-m", "novel2graph", *shlex.split(options)]
        command += ["--separate", "--no-cache", "--format", "json"]
        command += ["--out", str(results_directory / directory.name)]
        paths = [str(book) for book in pending if book.parent == directory]
        subprocess.run([*command, *paths], stdout=subprocess.DEVNULL, check=True)


def aggregate_scores(scores: Iterable[Score]) -> dict[str, float]:
    """Return the percentage, or the mean error count, of each measure in `scores`."""
    values, totals = Counter[str](), Counter[str]()
    for score in scores:
        values[score.measure] += score.value
        totals[score.measure] += score.total
    means = {measure: values[measure] / total for measure, total in totals.items() if total}
    return {
        measure: round(mean, 2) if is_error_count(measure) else round(100 * mean, 1)
        for measure, mean in sorted(means.items())
    }


def run_suite(name: str, args: argparse.Namespace, results_directory: Path) -> dict[str, float]:
    """Print and return the measures of `name`, a key of SUITES or a directory of annotations."""
    suite = PageSuite(args.annotations.resolve()) if args.annotations else SUITES[name]
    books = [b for b in suite.find_books(args.data) if any(text in b.stem for text in args.only)]
    if not books:
        sys.exit(f"The suite {name} has no matching books in {args.data}.")
    write_results(books, results_directory, args.options)
    book_scores = []
    for book in books:
        summary = novel2graph.load(get_result_path(results_directory, book))
        book_scores.append(list(suite.score_book(args.data, book, summary)))
        for score in book_scores[-1]:
            if args.verbose and score.has_error and score.detail:
                print(f"{book.stem}: {score.measure}: {score.detail}")
    measures = aggregate_scores(score for scores in book_scores for score in scores)
    subset = aggregate_scores(score for scores in book_scores[2::3] for score in scores)
    print(f"{name}: {measures}\n  every third book: {subset}")
    return measures


def find_regressions(baseline: Mapping[str, float], measures: Mapping[str, float]) -> Iterator[str]:
    """Yield a message for each measure of `baseline` that is missing or worse in `measures`."""
    for measure, expected in baseline.items():
        if measure not in measures:
            yield f"{measure} was {expected}, and now has no cases"
            continue
        change = round(measures[measure] - expected, 2)
        is_count = is_error_count(measure)
        if change > MAX_ERROR_COUNT_RISE if is_count else -change > MAX_PERCENTAGE_DROP:
            yield f"{measure} went from {expected} to {measures[measure]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    selection.add_argument("--annotations", type=Path, help="score pages against this directory")
    parser.add_argument("--only", nargs="+", default=[""], help="books whose name contains this")
    parser.add_argument("--options", default="", help="for novel2graph")
    parser.add_argument("--results", type=Path, help="keep the results here, and reuse them")
    parser.add_argument("--check", action="store_true", help=f"fail if worse than {BASELINE_PATH}")
    parser.add_argument("--record", action="store_true", help=f"write to {BASELINE_PATH}")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the errors")
    args = parser.parse_args()
    names = [str(args.annotations)] if args.annotations else args.suite
    baselines = json.loads(BASELINE_PATH.read_text())
    if args.check and (unrecorded := [name for name in names if name not in baselines]):
        parser.error(f"{BASELINE_PATH.name} has no scores for {unrecorded}. Run with --record.")
    with tempfile.TemporaryDirectory() as temporary:
        measures = {name: run_suite(name, args, args.results or Path(temporary)) for name in names}
    if args.record:
        BASELINE_PATH.write_text(json.dumps(baselines | measures, indent=2) + "\n")
    regressions = [
        f"{name}: {message}"
        for name in names
        if args.check
        for message in find_regressions(baselines[name], measures[name])
    ]
    for regression in regressions:
        print(regression)
    return bool(regressions)


if __name__ == "__main__":
    sys.exit(main())
