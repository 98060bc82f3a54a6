"""The guide and the annotation tables, from the command and the API."""

import csv
import io

from cli.sample_books import HARBOUR, read_files

from novel2graph import summarise


def test_guide_is_one_pdf(command):
    assert command("harbour.txt --view guide --page-size Letter --greyscale").status == 0
    expected = summarise("harbour.txt").draw(
        "pdf", view="guide", page_size="letter", greyscale=True
    )
    assert read_files() == {"harbour.pdf": expected}


def test_csv_has_every_mention_and_quotation():
    result = summarise(text=HARBOUR + "=Owen nodded.\n\nIvy said, “=1+1; =2.”\n")
    _, _, mentions, quotations = (
        list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
        for path in result.save("harbour.csv")
    )
    for character in result.characters:
        # "I" and "you" in speech are mentions too, though `Character.mentions` omits them.
        assert sum(row["character"] == character.id for row in mentions) >= character.mentions
    assert len(mentions) == len(result.entities) + len(result.references)
    assert all(result.text[int(row["start"]) : int(row["end"])] == row["text"] for row in mentions)
    pronoun = next(row for row in mentions if row["text"] == "he")
    assert (pronoun["kind"], pronoun["name"], pronoun["chapter"]) == (
        "reference",
        "Owen Finch",
        "1",
    )
    assert len(quotations) == len(result.quotes) and quotations[0]["speaker_name"] == "Ivy Pell"
    assert quotations[-1]["text"] == "“=1+1;' =2.”"
