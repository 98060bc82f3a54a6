"""Chinese names against Zhao et al.'s corpus, and speakers and kinship against lists for 红楼梦.

    python benchmarks/chinese.py DIRECTORY

DIRECTORY holds `multigenre-dev.bio`, `hongloumeng.txt`, `hongloumeng-speakers.txt` (from
SuperEDG/Hongloumeng_Project) and `names/hongloumeng-relations.csv` (from chizhu/KGQA_HLM).
"""

import argparse
import ast
import csv
import re
from pathlib import Path

from novel2graph import summarise
from novel2graph.components.ner.tagger import TaggerRecognizer
from novel2graph.model import Summary
from novel2graph.training.bio import read_bio
from novel2graph.training.novels import tokenize_lines

CLOSE_KINDS = {"parent", "spouse", "sibling"}
KINDS = {
    **dict.fromkeys(["父亲", "母亲", "父", "母", "儿子", "女儿"], "parent"),
    **dict.fromkeys(["妻", "丈夫", "妾", "夫妻", "二房", "二夫人"], "spouse"),
    **dict.fromkeys(["哥哥", "弟弟", "姐姐", "妹妹", "胞妹", "兄弟", "姐妹", "兄妹"], "sibling"),
}


def index_aliases(summary: Summary) -> dict[str, str]:
    return {alias: c.id for c in reversed(summary.characters) for alias in c.aliases}


def score_speakers(path: Path) -> None:
    """Print the speaker accuracy on the list at `path`.

    It has only the narration before each quotation, so a numbered quotation is appended to each.
    """
    rows = [ast.literal_eval(line) for line in path.read_text("utf-8").splitlines() if line]
    paragraphs = (
        row["context"].replace('"', "") + f"“这是第{index}句。”" for index, row in enumerate(rows)
    )
    summary = summarise(text="\n\n".join(paragraphs))
    found = {
        int(number[1]): quote.speaker
        for quote in summary.quotes
        if (number := re.search(r"这是第(\d+)句", summary.text[quote.start : quote.end]))
    }
    ids = index_aliases(summary)
    outcomes: dict[str, list[bool]] = {"in the cast": [], "outside it, and given to nobody": []}
    for index, row in enumerate(rows):
        if row["speaker"] not in (None, "None"):
            speaker = ids.get(row["speaker"])
            group = "in the cast" if speaker else "outside it, and given to nobody"
            outcomes[group].append(found.get(index) == speaker)
    for group, group_outcomes in outcomes.items():
        print(f"speakers {group}: {sum(group_outcomes)} of {len(group_outcomes)}")


def score_names(path: Path) -> None:
    """Print the F1 on exact spans of the corpus at `path`, read as one book."""
    text, gold = "", set()
    for sentence in read_bio(path):
        line, words = sentence.passage
        for span, kind in sentence.names:
            gold.add((len(text) + words[span[0]].start, len(text) + words[span[-1]].end, kind))
        text += f"{line}\n"
    document = tokenize_lines(text, "zh")
    found = {
        (*document.get_span(name.tokens), name.type)
        for name in TaggerRecognizer.load().find_entities(document)
    }
    for kind in ("PER", "LOC", "ORG"):
        predicted, expected = (
            {name for name in names if name[2] == kind} for names in (found, gold)
        )
        print(
            f"{kind} F1: {200 * len(predicted & expected) / (len(predicted) + len(expected)):.1f}"
        )


def score_kinship(book: Path, path: Path) -> None:
    summary = summarise(book)
    ids = index_aliases(summary)

    def find_id(name: str) -> str | None:
        return ids.get(name) or (ids.get(name[1:]) if len(name) > 2 else None)

    listed: dict[frozenset[str | None], set[str | None]] = {}
    for one, other, word, *_ in csv.reader(path.read_text("utf-8").splitlines()):
        pair = frozenset((find_id(one), find_id(other)))
        if len(pair - {None}) == 2:
            listed.setdefault(pair, set()).add(KINDS.get(word))
    predicted: dict[frozenset[str | None], set[str]] = {
        frozenset((r.source, r.target)): CLOSE_KINDS & set(r.kinds) for r in summary.relations
    }
    total = sum(bool(CLOSE_KINDS & kinds) for kinds in listed.values())
    correct = sum(bool(predicted.get(pair, set()) & kinds) for pair, kinds in listed.items())
    print(f"close kin recall: {correct} of {total}")
    print(f"precision on listed pairs: {correct} of {sum(map(bool, map(predicted.get, listed)))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    score_names(directory / "multigenre-dev.bio")
    score_speakers(directory / "hongloumeng-speakers.txt")
    score_kinship(directory / "hongloumeng.txt", directory / "names" / "hongloumeng-relations.csv")
