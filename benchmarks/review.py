"""Write the review prompts of a page suite, and score a directory of a model's replies.

python benchmarks/review.py prompts DATA DIR [--suite page]   writes DIR/<book>.prompt.txt
python benchmarks/review.py score DATA DIR [--suite page]     reads DIR/<book>.reply.txt

A reply is matched to its prompt by a digest, so both steps need the same version of novel2graph.
Analyses are cached, so `score` repeats only those that a reply changes.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from accuracy import SUITES, aggregate_scores
from suites import CLOSE_KINDS, Score
from suites.page import PageScorer, PageSuite, match_people

import novel2graph
from novel2graph.batch.workers import create_executor
from novel2graph.languages.language import load_language
from novel2graph.model import Summary
from novel2graph.review.options import DEFAULT_TOKENS
from novel2graph.review.prompt import Prompt, build_prompts
from novel2graph.training.annotations import Annotation


def score_coverage(annotation: Annotation, summary: Summary, prompt: Prompt) -> Iterator[Score]:
    """Yield whether `prompt` has passages to cite for each close family tie of `annotation`.

    `one_passage` involves both people and has a term of that kind. For `two_passages`, one has the
    term and either person, and another has the other person.
    """
    people = match_people(annotation, summary.characters)
    terms = load_language(summary.language).kin.terms
    passages = [
        (
            {people.get(id_) for id_ in passage.character_ids},
            {
                term.kind
                for word, term in terms.items()
                if word in passage.text.lower()
                and re.search(rf"(?<![a-z]){word}(?![a-z])", passage.text.lower())
            },
        )
        for passage in prompt.passages.values()
    ]
    cited = set().union(*(involved for involved, _ in passages))
    for kind in CLOSE_KINDS:
        for pair in map(set, PageScorer(annotation, summary).find_major_pairs(kind)):
            with_term = [involved for involved, kinds in passages if kind in kinds]
            yield Score("one_passage", any(pair <= involved for involved in with_term))
            yield Score("two_passages", pair <= cited and any(pair & i for i in with_term))


def write_prompt(directory: Path, case: tuple[Path, Annotation]) -> list[Score]:
    """Write the prompt of the book of `case` to `directory`, and return its coverage scores."""
    book, annotation = case
    summary = novel2graph.summarise(book)
    (prompt,) = build_prompts(summary, DEFAULT_TOKENS, is_spoiler_safe=False)
    (directory / f"{book.stem}.prompt.txt").write_text(prompt.text, encoding="utf-8")
    return list(score_coverage(annotation, summary, prompt))


def score_reply(directory: Path, case: tuple[Path, Annotation]) -> list[Score]:
    """Return the page scores of the book of `case`, with its reply in `directory` if valid."""
    book, annotation = case
    try:
        summary = novel2graph.summarise(book, review_reply=directory / f"{book.stem}.reply.txt")
    except novel2graph.Novel2GraphError as error:
        print(f"Scored without a review: {error}", flush=True)
        summary = novel2graph.summarise(book)
    scores = PageScorer(annotation, summary).generate_scores()
    return [*scores, Score("reviewed", "review" in summary.engines)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("prompts", "score"))
    parser.add_argument("data", type=Path)
    parser.add_argument("directory", type=Path)
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument("--suite", choices=[s for s in SUITES if "page" in s], default="page")
    selection.add_argument("--annotations", type=Path, help="use this directory of annotations")
    parser.add_argument("--only", nargs="+", default=[""], help="books whose name contains this")
    parser.add_argument("--jobs", type=int, help="processes: one for each core by default")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the errors")
    args = parser.parse_args()
    suite = PageSuite(args.annotations.resolve()) if args.annotations else SUITES[args.suite]
    args.directory.mkdir(parents=True, exist_ok=True)
    annotations = suite.load_annotations(args.data).items()
    cases = [(b, a) for b, a in annotations if any(text in b.stem for text in args.only)]
    process_book = partial(write_prompt if args.step == "prompts" else score_reply, args.directory)
    scores = []
    # One task for each book, so that the analyses that follow merges also run in parallel.
    with closing(create_executor(len(cases), args.jobs, None)) as executor:
        results = [(case[0], executor.submit_task(process_book, case)) for case in cases]
        for book, get_scores in results:
            for score in get_scores():
                scores.append(score)
                if args.verbose and score.has_error and score.detail:
                    print(f"{book.stem}: {score.measure}: {score.detail}")
    print(f"{len(cases)} books: {aggregate_scores(scores)}")
    return any(score.measure == "reviewed" and not score.value for score in scores)


if __name__ == "__main__":
    sys.exit(main())
