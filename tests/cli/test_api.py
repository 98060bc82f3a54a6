import json
from pathlib import Path

import pytest
from cli.sample_books import HARBOUR, SEQUEL

import novel2graph
from novel2graph import Novel2GraphError, load, summarise, summarise_all
from novel2graph.result import from_json, to_json


def test_text_and_file_give_equal_results():
    from_text, from_file = summarise(text=HARBOUR, title="The Harbour"), summarise("harbour.txt")
    assert from_text.title == "The Harbour"
    assert (from_text.characters, from_text.relations) == (
        from_file.characters,
        from_file.relations,
    )


def test_characters_and_relations_are_found_by_alias():
    result = summarise(Path("harbour.txt"))
    assert result.character("ivy") == result.character("ivy-pell")
    assert result.character("Ivy").gender == "female"
    assert result.relation("Owen", "Ivy") == result.relation("Ivy", "Owen") == result.relations[0]
    with pytest.raises(Novel2GraphError, match='Did you mean "Owen"'):
        result.character("Owan")


def test_result_is_drawn_saved_and_loaded():
    result = summarise("harbour.txt")
    assert result.draw("pdf").startswith(b"%PDF")
    assert "<svg" in result._repr_svg_() and "Ivy Pell" in result._repr_svg_()
    assert b"Crane" not in result.draw("svg", top=2)
    assert len(result.save("out/net.csv")) == 4
    (path,) = result.save("out/harbour.json")
    assert load(path).to_dict() == result.to_dict()
    assert set(result.to_networkx()) == {character.id for character in result.characters}
    assert len(repr(result)) < 80


def test_save_rejects_input_path():
    with pytest.raises(Novel2GraphError, match="made from"):
        summarise("harbour.txt", up_to=1).save("harbour.txt")
    assert Path("harbour.txt").read_text() == HARBOUR


def test_results_save_matches_cli_output(command):
    Path("sequel.txt").write_text(SEQUEL)
    with pytest.warns(UserWarning, match="lost.txt: no such file"):
        results = summarise_all(["*.txt", "lost.txt"])
    assert [len(book.chapters) for book in results] == [3, 2]
    assert [failure.book for failure in results.failures] == ["lost.txt"]
    assert len(results.series[0].chapters) == 2
    command("*.txt --format json,svg")
    saved = results.save("api", "json,svg")
    assert len(saved) == 6
    assert all(path.read_bytes() == Path("outputs", path.name).read_bytes() for path in saved)


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: summarise("lost.txt"), "no such file"),
        (lambda: summarise(HARBOUR), "text="),
        (lambda: summarise(["harbour.txt"]), "summarise_all"),
        (lambda: summarise("harbour.txt", ner="spacy"), "builtin or"),
        (lambda: summarise("harbour.txt").save("graph"), "graph.pdf"),
        (lambda: load("harbour.txt"), "not a novel2graph result"),
    ],
)
def test_invalid_call_raises_error_with_remedy(call, expected_message):
    with pytest.raises(Novel2GraphError, match=expected_message):
        call()


def test_unknown_keyword_raises_type_error():
    with pytest.raises(TypeError, match='Did you mean "up_to"'):
        summarise("harbour.txt", upto=1)


def test_every_public_name_exists():
    assert all(callable(getattr(novel2graph, name)) for name in novel2graph.__all__)


@pytest.mark.parametrize(
    ("corrupt_result", "expected_message"),
    [
        (lambda result: result["characters"][0].update(name=""), r"non-blank.*\[0\].name"),
        (lambda result: result["characters"][0].update(name=" "), "non-blank"),
        (lambda result: result["characters"][0].update(mentions=-1), ">= 0.*mentions"),
        (lambda result: result["relations"].append(result["relations"][0]), "distinct pair"),
        (lambda result: result.update(up_to={}), "`chapter` and `percent`"),
        (lambda result: result.update(skipped=[{"start": 0}]), "skipped"),
        (lambda result: result.update(format=2), "newer novel2graph"),
        (lambda result: result.pop("characters"), "missing required field `characters`"),
        (lambda result: result["characters"].pop(0), "names no character"),
        (
            lambda result: result["characters"][0].update(sentiment=7),
            r"<= 1 - at `\$.characters\[0\].sentiment`",
        ),
        (lambda result: result["relations"][0].update(kinds=["twin"]), "Invalid enum value 'twin'"),
        (lambda result: result["relations"][0].update(weight="heavy"), "not a novel2graph result"),
    ],
)
def test_invalid_result_is_rejected(corrupt_result, expected_message):
    result = json.loads(to_json(summarise("harbour.txt")))
    corrupt_result(result)
    with pytest.raises(Novel2GraphError, match=expected_message):
        from_json(json.dumps(result))
