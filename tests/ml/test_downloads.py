"""The libraries' download code, against a loopback server and a closed port.

The expressions run in a new process, because the libraries read their URLs on import.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

pytestmark = pytest.mark.extras

SCRIPT = """
import sys, time
from novel2graph.components.ner.bert import BertRecognizer
from novel2graph.components.ner.stanza import StanzaRecognizer
from novel2graph.components.tokenization import tokenize_book
from novel2graph.errors import SetupError
from novel2graph.ml.use import UseEncoder
from novel2graph.readers import book_from_text

document = tokenize_book(book_from_text("Ivy met Mara in Tarnwick."))
time.sleep = lambda seconds: None  # The clients wait between retries.
for expression in sys.argv[1:]:
    try:
        print(eval(expression))
    except SetupError as error:
        print(error)
"""


@pytest.fixture
def evaluate_in_subprocess(tmp_path):
    def evaluate_expressions(url, *expressions):
        variables = {
            "STANZA_RESOURCES_URL": url,
            "HF_ENDPOINT": url,
            "no_proxy": "127.0.0.1",
            "STANZA_RESOURCES_DIR": str(tmp_path / "stanza"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "NOVEL2GRAPH_CACHE": str(tmp_path / "cache"),
        }
        excluded = ("TFHUB_CACHE_DIR", "KERAS_BACKEND")
        inherited = {name: value for name, value in os.environ.items() if name not in excluded}
        command = [sys.executable, "-c", SCRIPT, *expressions]
        process = subprocess.run(command, env=inherited | variables, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
        return process.stdout.splitlines()

    return evaluate_expressions


@pytest.fixture
def file_server(tmp_path):
    """A served directory and its URL."""
    directory = tmp_path / "site"
    directory.mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=directory)
    ) as server:
        Thread(target=server.serve_forever).start()
        yield directory, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_stanza_is_downloaded_once(evaluate_in_subprocess, file_server, stanza_directory):
    from stanza import __resources_version__ as version

    directory, url = file_server
    shutil.copytree(stanza_directory / "en", directory / "en")
    resources = json.loads((stanza_directory / "resources.json").read_text())
    (directory / "en" / "tokenize").mkdir()
    (directory / "en" / "tokenize" / "tiny.pt").touch()  # Fetched, but English never loads it.
    for model in directory.glob("en/*/tiny.pt"):
        resources["en"][model.parent.name]["tiny"]["md5"] = hashlib.md5(
            model.read_bytes()
        ).hexdigest()
    resources["url"] = url + "/{lang}/{filename}"
    (directory / f"resources_{version}.json").write_text(json.dumps(resources))
    entities = "StanzaRecognizer('en').find_entities(document)"
    names = f"[document.get_text(entity.tokens) for entity in {entities}]"
    assert evaluate_in_subprocess(url, names) == ["['Ivy', 'Mara', 'Tarnwick']"]
    shutil.rmtree(directory)
    assert evaluate_in_subprocess(url, names) == ["['Ivy', 'Mara', 'Tarnwick']"]


def check_failure_message(message, remedy):
    assert message.startswith("cannot download") and remedy in message and "refused" in message


def test_use_is_downloaded_once_or_reports_failure_and_keras_stays_on_jax(
    evaluate_in_subprocess, file_server, closed_port, use_directory, tmp_path
):
    directory, url = file_server
    shutil.make_archive(directory / "use", "tar", use_directory)
    shape = f"UseEncoder('{url}/use.tar').encode(['kind']).shape"
    *values, message = evaluate_in_subprocess(
        url,
        shape,
        "__import__('keras').backend.backend()",
        f"__import__('shutil').rmtree({str(directory)!r})",
        shape,
        f"UseEncoder('{closed_port}/use').encode(['kind'])",
    )
    assert values == ["(1, 512)", "jax", "None", "(1, 512)"]
    assert list(tmp_path.glob("cache/tfhub/*/saved_model.pb"))
    check_failure_message(message, "tar -xzf use.tar.gz -C use")


def test_failed_recognizer_download_reports_cause_and_command_in_one_line(
    evaluate_in_subprocess, closed_port
):
    stanza_message, bert_message = evaluate_in_subprocess(
        closed_port,
        "StanzaRecognizer('en').find_entities(document)",
        "BertRecognizer('en').find_entities(document)",
    )
    check_failure_message(stanza_message, "import stanza; stanza.download('en', 'DIRECTORY'")
    check_failure_message(bert_message, "hf download dslim/bert-base-NER --local-dir DIRECTORY")
