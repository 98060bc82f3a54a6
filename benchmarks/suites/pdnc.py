"""Who is who, and who speaks, against the Project Dialogism Novel Corpus."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from novel2graph.model import Summary
from novel2graph.training import pdnc
from novel2graph.training.annotations import compute_name_key
from suites import NameIndex, Score

MAIN_USES, MIN_CLEAN_SHARE = 10, 0.85
TITLES = (
    "mr|mrs|miss|ms|dr|doctor|sir|lady|lord|captain|colonel|major|general|admiral|professor|madame|"
    "mme|mlle|mademoiselle|monsieur|master|aunt|uncle|inspector|signor|signora"
)


class Person(NamedTuple):
    name: str
    keys: set[str]
    gender: str | None
    is_minor: bool


class Speech(NamedTuple):
    speaker: str
    hearers: list[str]
    middle: int


def find_books(data: Path) -> list[Path]:
    return sorted(data.glob("pdnc/*.txt"))


def score_book(data: Path, book: Path, summary: Summary) -> Iterator[Score]:
    people, speeches = _load_gold(book)
    bearers = defaultdict(set)
    for person in people:
        for key in person.keys:
            bearers[key].add(person.name)
    bearer = {key: min(names) for key, names in bearers.items() if len(names) == 1}

    index = NameIndex(summary)
    uses: Counter[str] = Counter()
    table: Counter[tuple[str, str]] = Counter()  # Uses, by gold person and our node.
    for key, count in _count_uses(book.read_text(encoding="utf-8"), bearer).items():
        uses[bearer[key]] += count
        if node := index.find_character([key, _strip_title(key)]):
            table[bearer[key], node.id] += count
    identity = {node: name for (name, node), _ in table.most_common()[::-1]}
    if narrator := bearer.get("narr") or bearer.get("narrator"):
        identity = {c.id: narrator for c in summary.characters if c.narrator} | identity

    main = {p.name: p for p in people if not p.is_minor and uses[p.name] >= MAIN_USES}
    for name, person in main.items():
        id_, held = next(((n, k) for (who, n), k in table.most_common() if who == name), ("", 0))
        size = sum(count for (_, node), count in table.items() if node == id_)
        yield Score("clean", held >= MIN_CLEAN_SHARE * max(uses[name], size), detail=name)
        if person.gender:
            yield Score(
                "gender", bool(id_) and index.by_id[id_].gender == person.gender, detail=name
            )
    listed = {identity[id_] for id_ in index.ranked[:10] if id_ in identity}
    yield Score("top10", len(listed), min(10, len(uses)), ", ".join(index.ranked[:10]))
    yield _score_ties(speeches, summary, identity)
    yield from _score_quotations(speeches, summary, identity, main)


def _strip_title(key: str) -> str:
    return re.sub(rf"^(?:{TITLES}) ", "", key)


def _load_gold(book: Path) -> tuple[list[Person], list[Speech]]:
    errors = (book.parent / "ignored-aliases.tsv").read_text(encoding="utf-8").splitlines()
    people = []
    for name, aliases, gender, is_minor in pdnc.read_people(book):
        keys = {compute_name_key(alias.partition(" - ")[0]) for alias in aliases}
        keys = {key for key in keys if key and f"{book.stem}\t{key}" not in errors}
        people.append(Person(name, keys, {"F": "female", "M": "male"}.get(gender), is_minor))
    speeches = [
        Speech(speaker, addressees, sum(spans[0]) // 2)
        for spans, speaker, addressees, _ in pdnc.read_quotations(book)
    ]
    # PDNC lists some speakers' bare surnames as silent people of their own.
    speakers = {speech.speaker for speech in speeches}
    surnames = {key.split()[-1] for p in people if p.name in speakers for key in p.keys}

    def is_real(person: Person) -> bool:
        own = (key.startswith("mrs ") or _strip_title(key) not in surnames for key in person.keys)
        return person.name in speakers or not person.keys or any(own)

    return list(filter(is_real, people)), speeches


def _count_uses(text: str, keys: dict[str, str]) -> Counter[str]:
    """Return the capitalised uses in `text` of each of `keys`, outside a longer name."""
    spelt = (r"\.?\s+".join(map(re.escape, key.split())) for key in sorted(keys, key=len)[::-1])
    name = re.compile(rf"(?<![a-z])(?:{'|'.join(spelt)})(?![a-z])", re.IGNORECASE)
    title, more = re.compile(rf"\b(?:{TITLES})\.?\s+$", re.IGNORECASE), re.compile(r"\s[A-Z][a-z]")
    return Counter(
        compute_name_key(use[0])
        for use in name.finditer(text)
        if use[0][0].isupper()
        if not title.search(text, max(0, use.start() - 16), use.start())
        if not more.match(text, use.end())
    )


def _score_ties(speeches: list[Speech], summary: Summary, identity: dict[str, str]) -> Score:
    """Return how many of the top ten pairs of `speeches` are among the top 20 of `summary`."""
    pairs = (frozenset((s.speaker, hearer)) for s in speeches for hearer in s.hearers)
    talk = Counter(p for p in pairs if len(p) == 2 and not any(n.startswith("_") for n in p))
    heaviest = sorted(summary.relations, key=lambda tie: -tie.weight)[:20]
    ours = [{identity.get(tie.source), identity.get(tie.target)} for tie in heaviest]
    expected = [pair for pair, _ in talk.most_common(10)]
    missed = [sorted(pair) for pair in expected if pair not in ours]
    return Score("ties", len(expected) - len(missed), len(expected), str(missed))


def _score_quotations(
    speeches: list[Speech], summary: Summary, identity: dict[str, str], main: Container[str]
) -> Iterator[Score]:
    """Score the speakers of the `main` characters' speeches, and the addressees among them."""
    starts = [quote.start for quote in summary.quotes]
    matches: dict[str, list[bool]] = {"speakers": [], "addressees": []}
    for speech in speeches:
        if speech.speaker not in main:
            continue
        speaker = addressee = None
        index = bisect_right(starts, speech.middle) - 1
        if index >= 0 and speech.middle < (quote := summary.quotes[index]).end:
            speaker, addressee = identity.get(quote.speaker or ""), identity.get(quote.hearer or "")
        matches["speakers"].append(speaker == speech.speaker)
        expected = set(speech.hearers) - {speech.speaker}
        if any(name in main for name in expected):
            matches["addressees"].append(addressee in expected)
    for measure, values in matches.items():
        yield Score(measure, sum(values), len(values), f"{sum(values)} of {len(values)}")
