import csv
import shutil

import pytest

from novel2graph.components.tokenization import tokenize_book
from novel2graph.errors import UsageError
from novel2graph.pipeline import Pipeline
from novel2graph.readers import read_book
from novel2graph.settings import Settings
from novel2graph.training import pdnc, pronouns, speakers
from novel2graph.training.speech_labels import read_pdnc_labels

OPENING = "Mrs. Pell met Dr. Crane at the old gate . She was glad of it ."
SPEECHES = [
    ("Have you seen Mr. Hale? Is he well?", " asked Mrs. Pell.", "Mrs. Pell", "Crane"),
    ("Not since the flood.", " said Dr. Crane.", "Crane", "Mrs. Pell"),
    ("Then go at once.", "", "Mrs. Pell", "Crane"),
    ("I shall go.", "", "Crane", "Mrs. Pell"),
] * 5


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def write_pdnc_novel(novel):
    text, rows = OPENING.replace(" .", "."), []
    for words, tag, speaker, addressee in SPEECHES:
        start = len(text) + len('\n\n"')
        text += f'\n\n"{words}"{tag}'
        spans = [
            [start + words.index(mention), start + words.index(mention) + len(mention)]
            for mention in ("Mr. Hale", "he")
            if "Hale" in words
        ]
        rows.append(
            {
                "quoteByteSpans": [[start, start + len(words)]],
                "speaker": speaker,
                "addressees": [addressee],
                "mentionSpansList": [spans],
                "mentionEntitiesList": [[["Mr. Hale"]] * len(spans)],
            }
        )
    novel.write_text(text, encoding="utf-8", newline="")
    write_table(novel.with_suffix(".quotations.csv"), rows)
    write_table(
        novel.with_suffix(".characters.csv"),
        [{"Main Name": "Dr. Crane", "Aliases": ["Crane"], "Gender": "M", "Category": "major"}],
    )


@pytest.fixture
def corpus(tmp_path):
    for directory in ("pdnc", "litbank/original", "litbank/coref", "litbank/quotations"):
        (tmp_path / directory).mkdir(parents=True)
    for stem in ("1_tale", "2_tale"):
        write_pdnc_novel(tmp_path / f"pdnc/{stem}.txt")
        shutil.copy(tmp_path / f"pdnc/{stem}.txt", tmp_path / "litbank/original")
        files = {
            f"coref/{stem}_brat.txt": OPENING,
            f"coref/{stem}_brat.ann": "MENTION\tT1\t0\t0\t0\t1\nMENTION\tT2\t0\t10\t0\t10\n"
            "COREF\tT1\tPell-0\nCOREF\tT2\tPell-0",
            f"quotations/{stem}_brat.ann": "",
        }
        for name, text in files.items():
            (tmp_path / "litbank" / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_pdnc_labels_align_to_tokens_under_main_names(corpus):
    novel = corpus / "pdnc/1_tale.txt"
    document = tokenize_book(read_book(novel))
    labels = read_pdnc_labels(novel, document)
    flood = document.lower.index("flood")
    assert (labels.speakers[flood], labels.addressees[flood]) == ("Dr. Crane", ["Mrs. Pell"])
    assert {(document.words[index], name) for index, name in labels.referents.items()} == {
        ("Hale", "Mr. Hale"),
        ("he", "Mr. Hale"),
    }
    assert document.lower.index("gate") not in labels.speakers


def test_directory_without_novels_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="PDNC"):
        pdnc.list_novels(tmp_path)


def test_recipes_write_classifiers_that_attribute_speeches(corpus):
    output_directory = corpus / "classifiers"
    output_directory.mkdir()
    pronouns.train_pronoun_ranker(corpus, output_directory)
    speakers.train_speaker_models(corpus, output_directory)
    assert len(list(output_directory.glob("*.npz"))) == 5
    assert "CC BY 4.0" in (output_directory / "speaker-evidence-en.md").read_text(encoding="utf-8")

    pipeline = Pipeline(Settings(classifiers=output_directory), "en")
    entities = pipeline.resolve_entities(read_book(corpus / "pdnc/1_tale.txt"))
    annotated = pipeline.discourse.run(entities)
    names = [annotated.characters_by_id[quote.speaker].name for quote in annotated.quotes]
    assert names == ["Mrs. Pell", "Dr. Crane"] * 10
