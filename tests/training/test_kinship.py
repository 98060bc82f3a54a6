import pytest
from components.pipelines import load_relation_extractor
from components.relations.families import extract_triples

from novel2graph.cli import main
from novel2graph.errors import UsageError
from novel2graph.training.kinship import retrain
from novel2graph.training.rows import Row

SPOUSE_TEXT = "The snow had gone. Ivy was Owen's hearthmate, and kept the fire."
PARENT_TEXT = "The snow had gone. Owen begat Tom in the year of the flood."


def test_user_words_yield_relations_and_persist_after_retraining(tmp_path, capsys):
    assert extract_triples(SPOUSE_TEXT) == extract_triples(PARENT_TEXT) == set()
    output_directory = tmp_path / "mine"
    for row in ["[A] was [B]'s hearthmate.,spouse", "[A] begat [B].,parent"]:
        (tmp_path / "rows.csv").write_text(f"text,label\n{row}\n", encoding="utf-8")
        arguments = [
            "train",
            "kinship",
            "--data",
            str(tmp_path / "rows.csv"),
            "--out",
            str(output_directory),
        ]
        assert main(arguments) == 0
    assert "held-out" in capsys.readouterr().out
    model = load_relation_extractor(output_directory)
    assert extract_triples(SPOUSE_TEXT, model=model) == {"Ivy spouse Owen"}
    assert extract_triples(PARENT_TEXT, model=model) == {"Owen parent Tom"}


def test_user_row_overrides_shipped_prediction(tmp_path):
    text = "Tom was Owen's brother of the oar."
    assert extract_triples(text) == {"Owen sibling Tom"}
    scores = retrain([Row("[A] was [B]'s brother of the oar.", "none")], "en", tmp_path)
    assert scores["accuracy on all 1 added rows, once learnt"] == (0, 1)
    assert extract_triples(text, model=load_relation_extractor(tmp_path)) == set()


@pytest.mark.parametrize("text", ["Ivy is her sister", "[A] is [A]'s sister", "[A] [B] [B]"])
def test_invalid_placeholders_raise_before_writing(tmp_path, text):
    with pytest.raises(UsageError, match=r"needs \[A\] and \[B\] once each"):
        retrain([Row(text, "sibling")], "en", tmp_path)
    assert not list(tmp_path.iterdir())
