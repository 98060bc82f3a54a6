"""Downloads from a loopback hub, each in a new process: the client reads its settings once."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

SCRIPT = """
import time
from novel2graph.errors import SetupError
from novel2graph.ml.hub import download_encoder

time.sleep = lambda seconds: None  # The client waits between retries.
if "stalled" in {model!r}:  # The environment variable takes only whole seconds.
    from huggingface_hub import constants
    constants.HF_HUB_DOWNLOAD_TIMEOUT = 0.1
try:
    print((download_encoder({model!r}, ["model.onnx"]) / "model.onnx").read_text())
except SetupError as error:
    print(error)
"""


class HubHandler(BaseHTTPRequestHandler):
    """Serves `{}` as every file of `status/200`, and the named status for other models."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        status = self.path.split("/")[2]
        self.send_response(200 if status == "stalled" else int(status))
        for header in (("X-Repo-Commit", "a" * 40), ("ETag", "b" * 40), ("Content-Length", "2")):
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if "stalled" in self.path:
            self.server.stopped.wait()
        else:
            self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests, server.stopped = [], Event()
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.stopped.set()
        server.shutdown()


@pytest.fixture
def run_download(hub_server, tmp_path):
    def run_script(model="status/200", **variables):
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("HF_") and not name.lower().endswith("_proxy")
        }
        environment |= dict.fromkeys(("NOVEL2GRAPH_CACHE", "HF_HOME"), str(tmp_path))
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub_server.server_port}"
        command = [sys.executable, "-c", SCRIPT.format(model=model)]
        process = subprocess.run(command, env=environment | variables, capture_output=True)
        assert process.returncode == 0, process.stderr
        (line,) = process.stdout.decode().splitlines()
        return line

    return run_script


def test_download_accepts_huge_timeouts_and_sends_no_telemetry(run_download, hub_server):
    timeouts = dict.fromkeys(("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"), "9" * 20)
    assert run_download(HF_HUB_DISABLE_TELEMETRY="0", AI_AGENT="editor", **timeouts) == "{}"
    for path, user_agent in hub_server.requests:
        assert path.startswith("/status/200/resolve/")
        assert "agent/" not in user_agent and "torch" not in user_agent


@pytest.mark.parametrize(
    ("model", "variables", "expected"),
    [
        ("status/401", {}, "status 401, so the name is wrong or access is restricted"),
        ("status/503", {}, "status 503. Try again later"),
        ("status/stalled", {}, "timed out"),
        ("status/200", {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE"),
    ],
)
def test_failure_message_names_root_cause(run_download, model, variables, expected):
    message = run_download(model, **variables)
    assert message.startswith(f"cannot download the encoder {model}: ")
    assert expected in message and "--encoder DIRECTORY" in message


@pytest.mark.parametrize("variable", ["HF_HUB_CACHE", "NOVEL2GRAPH_CACHE"])
def test_unwritable_cache_is_named(run_download, tmp_path, variable):
    (tmp_path / "file").touch()
    message = run_download(**{variable: str(tmp_path / "file" / "cache")})
    assert "writ" in message and "file" in message and "network" not in message


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "http"])
def test_failing_proxy_is_named_without_its_password(run_download, closed_port, scheme):
    address = closed_port.removeprefix("http://")
    message = run_download(ALL_PROXY=f"{scheme}://ann:hunter2@{address}")
    assert f"ALL_PROXY={scheme}://{address}" in message and "hunter2" not in message
    assert ("scheme" if scheme == "socks4" else "refused") in message
