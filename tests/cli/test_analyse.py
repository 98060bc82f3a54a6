import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from network.sample_summaries import build_summary, build_summary_from_graph

from novel2graph.api.analyses import analyse, analyse_all
from novel2graph.api.analysis_inputs import select_formats
from novel2graph.api.book_labels import BookLabels
from novel2graph.cli import main
from novel2graph.errors import BookError, UsageError
from novel2graph.network import classifier
from novel2graph.output.options import PictureOptions
from novel2graph.output.rendering import render_formats
from novel2graph.result import to_json

SUMMARY = build_summary("ann-bob:3 bob-cy", "ann-cy cy-dot", title="=A Tale")


@pytest.fixture(autouse=True)
def corpus_directory(tmp_path, monkeypatch):
    """Write three star graphs as JSON and three cliques as GEXF, in one directory each."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOVEL2GRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(classifier, "PERMUTATION_COUNT", 3)
    Path("tale.json").write_bytes(to_json(SUMMARY))
    Path("stars").mkdir()
    Path("cliques").mkdir()
    for size in (5, 6, 7):
        Path(f"stars/s{size}.json").write_bytes(
            to_json(build_summary_from_graph(nx.star_graph(size - 1)))
        )
        nx.write_gexf(nx.complete_graph(size), f"cliques/c{size}.gexf")


def run_analyse(arguments):
    return main(["analyse", "--jobs", "1", *arguments.split()])


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_single_book_writes_tables_figures_and_report(capsys):
    assert main(["analyse", "tale.json", "--jobs", "2"]) == 0
    assert "=A Tale: 4 characters, 4 ties" in capsys.readouterr().out
    directory = Path("outputs/tale.analysis")
    assert list(Path("outputs").iterdir()) == [directory]
    result = json.loads((directory / "analysis.json").read_bytes())
    assert (result["format"], result["measures"]["diameter"]) == (1, 2)
    assert [row["degree"] for row in result["characters"]] == [2, 2, 3, 1]
    assert read_csv(directory / "measures.csv")[0]["density"] == "0.666667"
    assert (directory / "dendrogram.pdf").read_bytes().startswith(b"%PDF")
    # The second process draws this figure.
    assert (directory / "groups.svg").read_bytes() == analyse("tale.json").draw("groups")
    report = (directory / "report.html").read_text(encoding="utf-8")
    assert "Network analysis" in report and 'id="dendrogram-' in report


def test_corpus_run_continues_after_invalid_book(capsys):
    Path("stars/broken.gexf").write_text("<gexf>")
    assert run_analyse("stars cliques --by folder --format csv,json") == 1
    output = capsys.readouterr()
    assert "broken.gexf: it is not valid GEXF" in output.err
    assert "balanced accuracy of 100%" in output.out
    rows = [(r["book"], r["label"], r["edges"]) for r in read_csv("outputs/corpus.csv")]
    assert rows[::3] == [("s5", "stars", "4"), ("c5", "cliques", "10")] and len(rows) == 6
    assert "broken" in read_csv("outputs/corpus.analysis/failures.csv")[0]["book"]
    edges = read_csv("outputs/corpus.analysis/comparison.csv")[1]
    assert (edges["group_a"], edges["mean_a"], edges["mean_b"]) == ("cliques", "15.3333", "5.0")


def test_labels_match_by_path_filename_stem_or_title():
    rows = "Book;Author;Genre\nS5;x;naïve\ns6.json;x;naïve\ncliques/c5.gexf;y;epic\n=A Tale;;epic\n"
    Path("labels.csv").write_bytes(rows.encode("cp1252"))
    with pytest.warns(UserWarning) as caught:
        corpus = analyse_all(["stars", "cliques", "tale.json"], labels="labels.csv", by="genre")
    assert "books with no label: 3" in str(caught[0].message)
    labels = {row["book"]: row["label"] for row in corpus.books if row["label"]}
    assert labels == {"s5": "naïve", "s6": "naïve", "c5": "epic", "tale": "epic"}
    assert not Path("outputs").exists()


@pytest.mark.parametrize("preamble", ["", "sep=;\n", "My books, by genre\n\n"])
def test_label_file_ignores_preamble_case_and_punctuation(preamble):
    Path("l.csv").write_text(f"{preamble}Book;Label\ns5;Epic\ns6;EPIC.\n;a note\n;another\n")
    assert BookLabels.from_options(Path("l.csv"), None).by_book == {"s5": "Epic", "s6": "Epic"}


def test_export_directory_yields_each_book_once_with_original_name():
    assert run_analyse("tale.json --format gexf --out exported") == 0
    assert [row["book"] for row in analyse_all("exported").books] == ["tale"]


def test_a_cast_file_is_not_overwritten_from_python():
    Path("corpus.csv").write_text("# Nobody to add.\n")
    analyse_all("stars", cast="corpus.csv", out=".", formats="csv")
    assert Path("corpus.csv").read_text() == "# Nobody to add.\n"


def test_a_corpus_table_used_as_labels_is_not_overwritten():
    Path("corpus.csv").write_text("book,label\ns5,a\n")
    assert run_analyse("stars --labels corpus.csv --out . --format csv") == 0
    assert Path("corpus.csv").read_text() == "book,label\ns5,a\n"
    assert read_csv("corpus.graph.csv")[0]["label"] == "a"


def test_output_directory_yields_each_book_once():
    Path("old").mkdir()
    files = render_formats(SUMMARY, ["json", "html", "pdf", "gexf"], PictureOptions())
    for suffix, data in files.items():
        Path(f"old/tale{suffix}").write_bytes(data)
    Path("old/metadata.json").write_text('{"shelf": 3}')
    assert len(analyse("old").chapters) == 2
    Path("old/tale.json").unlink()
    assert len(analyse("old").chapters) == 2


def test_series_option_adds_combined_analysis():
    Path("tale2.json").write_bytes(to_json(build_summary("ann-bob ann-eve")))
    assert run_analyse("tale.json tale2.json --series --format csv") == 0
    assert [row["nodes"] for row in read_csv("outputs/corpus.csv")] == ["4", "3"]
    assert [row["nodes"] for row in read_csv("outputs/series.analysis/chapters.csv")] == ["4", "3"]


@pytest.mark.parametrize(
    ("arguments", "labels", "expected_message"),
    [
        ("--format png", "", "not a format"),
        ("--groups 40", "", "--main-cast"),
        ("--by genre", "", "--labels"),
        ("--compare a b", "", "needs labels"),
        ("--labels nowhere.csv", "", "Check the path"),
        ("--labels l.csv", "", "book,label"),
        ("--labels l.csv", "book,label\n", "labels no book"),
        ("--labels l.csv", "book,label\ns5,a\n\nS5,b\n", "line 4"),
        ("--labels l.csv --by era", "book,label\ns5,a\n", "no such column"),
        ("--labels l.csv --compare a z", "book,label\ns5,a\n", "z: no such label"),
    ],
)
def test_invalid_arguments_print_one_line_and_write_nothing(
    arguments, labels, expected_message, capsys
):
    Path("l.csv").write_text(labels)
    assert run_analyse(f"stars {arguments}") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert expected_message in line
    assert not Path("outputs").exists()


def test_large_corpus_skips_per_book_figures():
    assert "pdf" in select_formats(None, 12)[0]
    assert select_formats(None, 13) == (["csv", "json"], ["csv", "json", "pdf", "svg"])
    assert select_formats("PDF", 13) == (["pdf"], ["pdf"])


def test_api_and_cli_outputs_match_across_hash_seeds():
    formats = "csv,json,gexf,graphml"
    call = [sys.executable, "-m", "novel2graph", "analyse", "tale.json", "--format", formats]
    environment = os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C"}
    subprocess.run(call, env=environment, check=True, capture_output=True)
    paths = analyse("tale.json").save("mine", formats)
    assert len(paths) == sum(path.is_file() for path in Path("outputs").rglob("*"))
    for path in paths:
        assert path.read_bytes() == Path("outputs", *path.parts[1:]).read_bytes()


def test_api_accepts_summaries_and_raises_on_invalid_arguments():
    analysis = analyse(SUMMARY, groups=2)
    assert analysis.ranking("degree")[0].name == "Cy"
    assert analysis.draw("paths", "pdf").startswith(b"%PDF")
    corpus = analyse_all([SUMMARY, build_summary("a-b", title="../Two")], out="all", formats="csv")
    assert {row["book"]: row["nodes"] for row in corpus.books} == {"a-tale": 4, "two": 2}
    assert {row["title"] for row in read_csv("all/corpus.csv")} == {"'=A Tale", "../Two"}
    for call, error, cause in [
        (lambda: analysis.draw("pie"), UsageError, "Choose from rankings"),
        (lambda: analysis.draw("change"), UsageError, "would be empty"),
        (lambda: analyse(SUMMARY, up_to=1), UsageError, "finished result"),
        (lambda: analyse("stars"), UsageError, "3 books"),
        (lambda: analyse("nowhere.gexf"), BookError, "no such file"),
    ]:
        with pytest.raises(error, match=cause):
            call()
