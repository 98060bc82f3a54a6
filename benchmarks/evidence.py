"""Draw first passages at random for a model to judge, and score its verdicts.

    python benchmarks/evidence.py draw RESULTS/*.json --count 200 > sample.txt
    python benchmarks/evidence.py score sample.txt verdicts.txt

Each result needs its text beside it, as `--format json,txt` writes. The sample has only a claim and
a passage for each item, worded as in the report. A verdict is a line such as `12 yes` or `13 no`.
`draw` reports on stderr how many claims about each book's main cast have a passage.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from novel2graph.model import TRAIT_PREFIX, TURN_PREFIX, Evidence, Summary, get_polarity
from novel2graph.output.descriptions import get_role_noun
from novel2graph.output.excerpts import extract_excerpt
from novel2graph.result import from_json

CHARACTER_COUNT, RELATION_COUNT = 20, 30
CATEGORIES = ("character", "tie", "turn", "trait", "occupation", "label")
INSTRUCTION = (
    "For each item, answer `NUMBER yes` if a stranger would accept the passage as showing the "
    "claim, and `NUMBER no` if not. A name in brackets says whom the word before it refers to."
)
CONDUCT = {1: "a good or likeable person", -1: "a bad or unpleasant person"}
FEELINGS = {1: "warmth", -1: "hostility"}


class Claim(NamedTuple):
    category: str
    text: str
    evidence: Evidence | None


def list_character_claims(summary: Summary) -> Iterator[Claim]:
    for character in summary.characters[:CHARACTER_COUNT]:
        name, get_evidence = character.name, character.evidence.get
        if polarity := get_polarity(character.sentiment):
            yield Claim("character", f"{name} is {CONDUCT[polarity]}", get_evidence("sentiment"))
        for trait in character.traits:
            text = f"{name} is described as {trait}"
            yield Claim("trait", text, get_evidence(TRAIT_PREFIX + trait))
        if character.occupation:
            text = f"{name} is or was {character.occupation}"
            yield Claim("occupation", text, get_evidence("occupation"))


def list_relation_claims(summary: Summary) -> Iterator[Claim]:
    characters = {character.id: character for character in summary.characters[:CHARACTER_COUNT]}
    relations = [r for r in summary.relations if {r.source, r.target} <= characters.keys()]
    for rank, relation in enumerate(relations):
        source, target = characters[relation.source], characters[relation.target]
        pair, get_evidence = f"between {source.name} and {target.name}", relation.evidence.get
        for kind in relation.kinds[:1]:
            role = get_role_noun(kind, source.gender, True, "en")
            yield Claim("label", f"{source.name} is {target.name}'s {role}", get_evidence(kind))
        if rank >= RELATION_COUNT:
            continue
        if polarity := get_polarity(relation.sentiment):
            yield Claim("tie", f"There is {FEELINGS[polarity]} {pair}", get_evidence("sentiment"))
        for episode in relation.episodes:
            evidence = get_evidence(f"{TURN_PREFIX}{episode.chapter}")
            if evidence and (polarity := get_polarity(episode.sentiment)):
                yield Claim("turn", f"At this point there is {FEELINGS[polarity]} {pair}", evidence)


def format_passage(summary: Summary, evidence: Evidence) -> str:
    """Return the first passage of `evidence`, with its speakers and its people's names."""
    names = {character.id: character.name for character in summary.characters}
    excerpt = extract_excerpt(summary, evidence.passages[0], "en")
    if excerpt is None:
        raise SystemExit(f"The text of {summary.title} is shorter than its result's offsets.")
    text = "".join(
        f"{piece.text} [{names[piece.character]}]"
        if piece.character and piece.text != names[piece.character]
        else piece.text
        for piece in excerpt.pieces
    )
    return f"{text} ({excerpt.speakers})" if excerpt.speakers else text


def draw_sample(paths: Sequence[Path], categories: Sequence[str], count: int, seed: int) -> None:
    """Print `count` claims of `categories` from the results at `paths`, each with its passage."""
    items, totals = [], Counter[str]()
    for path in paths:
        text = path.with_suffix(".txt").read_bytes().decode()
        summary = from_json(path.read_bytes(), text, path.name)
        for claim in (*list_character_claims(summary), *list_relation_claims(summary)):
            totals[claim.category] += 1
            if claim.category in categories and claim.evidence and claim.evidence.passages:
                items.append((claim, format_passage(summary, claim.evidence)))
    for category, shown in sorted(Counter(claim.category for claim, _ in items).items()):
        print(f"{category}: {shown} of {totals[category]} have a passage", file=sys.stderr)
    print(INSTRUCTION)
    sample = random.Random(seed).sample(items, min(count, len(items)))
    for number, (claim, passage) in enumerate(sample, 1):
        print(f"\n{number}. ({claim.category}) {claim.text}.\n{passage}")


def score_verdicts(sample: str, verdicts: str) -> None:
    """Print the share of the items of `sample` that `verdicts` accepts, in all and by category."""
    categories = dict(re.findall(r"\n\n(\d+)\. \((\w+)\)", sample))
    answers = dict(re.findall(r"(\d+)\W+(yes|no)\b", verdicts.lower()))
    if mismatched := sorted(categories.keys() ^ answers.keys(), key=int):
        raise SystemExit(f"Items {', '.join(mismatched)} lack a verdict or are not in the sample.")
    for name in (*sorted(set(categories.values())), "all"):
        accepted = [answers[n] == "yes" for n in categories if name in (categories[n], "all")]
        print(f"{name}: {sum(accepted)} of {len(accepted)}, {sum(accepted) / len(accepted):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    draw, score = commands.add_parser("draw"), commands.add_parser("score")
    draw.add_argument("results", nargs="+", type=Path)
    draw.add_argument("--count", type=int, default=200)
    draw.add_argument("--seed", type=int, default=0)
    draw.add_argument("--categories", nargs="+", choices=CATEGORIES, default=CATEGORIES)
    score.add_argument("sample", type=Path)
    score.add_argument("verdicts", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "draw":
        draw_sample(arguments.results, arguments.categories, arguments.count, arguments.seed)
    else:
        score_verdicts(arguments.sample.read_text("utf-8"), arguments.verdicts.read_text("utf-8"))


if __name__ == "__main__":
    main()
