"""The whole command against a real chat server, `transformers serve`, with a very weak model."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from cli.sample_books import ONE, load_result

from novel2graph.ml.hub import configure_hub_client

pytestmark = pytest.mark.extras

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The server would generate 1,024 tokens, for minutes. This ends a reply after about 30.
GENERATION_CONFIG = {"eos_token_id": 2, "exponential_decay_length_penalty": [24, 2.0]}


@pytest.fixture(name="server")
def start_server(tmp_path):
    """Yield the address of the server, and the name of its model."""
    configure_hub_client()
    from huggingface_hub import snapshot_download

    directory = tmp_path / "smollm"
    directory.mkdir()
    names = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    snapshot = Path(snapshot_download(MODEL, allow_patterns=names))
    for name in names:
        (directory / name).symlink_to(snapshot / name)
    (directory / "generation_config.json").write_text(json.dumps(GENERATION_CONFIG))
    options = "--host 127.0.0.1 --port 0 --device cpu --dtype float32"
    with subprocess.Popen(
        [Path(sys.executable).with_name("transformers"), "serve", directory, *options.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
        text=True,
        start_new_session=True,  # The model runs in a child process.
    ) as process:
        try:
            lines = []
            for line in process.stdout:
                lines.append(line)
                if match := re.search(r"running on (http://127\.0\.0\.1:[1-9]\d*)", line):
                    break
            assert match, "".join(lines)
            yield match[1], directory
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_weak_model_leaves_the_result_unchanged(server, command):
    url, model = server
    Path("book.txt").write_text(ONE, encoding="utf-8")
    command("book.txt --format json --out plain")
    status, out, err = command(f"book.txt --format json --review-url {url} --review-model", model)
    result = load_result("book")
    # The server ignores the schema, so the model may answer with prose or with useless changes.
    if result["engines"].pop("review", None):
        assert status == 0 and ": 0 accepted" in out
    else:
        assert status == 1 and re.search("sent a (truncated reply|reply that is not the JSON)", err)
    assert result == load_result("book", "plain")
