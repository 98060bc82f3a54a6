"""Reader for LitBank (https://github.com/dbamman/litbank): 100 novels with annotated openings."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from novel2graph.errors import UsageError
from novel2graph.model import Span

ATTRIBUTION = (
    "LitBank (Bamman, Popat and Shen 2019; Bamman, Lewke and Mansoor 2020; CC BY 4.0), without "
    "the novels that are also in the Project Dialogism Novel Corpus"
)
# Gutenberg ids of the novels that are also in PDNC. Training on them would inflate the scores.
BENCHMARK_NOVELS = {11, 45, 105, 158, 160, 174, 208, 541, 730, 1245, 1342, 1695, 2641, 2891, 5230}


def list_training_novels(directory: Path) -> list[Path]:
    novels = sorted((directory / "original").glob("*.txt"))
    if not novels:
        raise UsageError(f"{directory} has no original/*.txt. Give the path of a LitBank clone.")
    return [path for path in novels if parse_gutenberg_id(path) not in BENCHMARK_NOVELS]


def parse_gutenberg_id(novel: Path) -> int:
    """Return the Project Gutenberg id in the file name of `novel`."""
    return int(novel.name.partition("_")[0])


def find_annotation_path(novel: Path, layer: str) -> Path:
    """Return the path of the `layer` annotations of `novel`, possibly in a `tsv` subdirectory."""
    directory = novel.parents[1] / layer
    return (
        directory / "tsv" if (directory / "tsv").is_dir() else directory
    ) / f"{novel.stem}_brat.ann"


def read_annotated_opening(novel: Path) -> tuple[str, list[tuple[Span, str]]]:
    """Return the opening of `novel` (one tokenized sentence per line) and its typed mentions."""
    annotation_path = find_annotation_path(novel, "coref")
    lines = annotation_path.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    spans = [
        list(_iterate_token_spans(line, start))
        for line, start in zip(lines, accumulate([0, *(len(x) + 1 for x in lines)]), strict=False)
    ]
    mentions = []
    for row in annotation_path.read_text(encoding="utf-8").splitlines():
        if row.startswith("MENTION"):
            fields = row.split("\t")
            line, first, last_line, last = map(int, fields[2:6])
            mentions.append((Span(spans[line][first].start, spans[last_line][last].end), fields[7]))
    return "\n".join(lines), mentions


def _iterate_token_spans(line: str, start: int) -> Iterator[Span]:
    for token in line.split(" "):
        yield Span(start, start + len(token))
        start += len(token) + 1
