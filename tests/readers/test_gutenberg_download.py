import contextlib
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from novel2graph import __version__
from novel2graph.errors import BookError, SetupError
from novel2graph.readers import find_sources, gutenberg_download, read_book


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback mirror: 45 is a book, 46 is truncated, and 47 is a sign-in page."""
    requested_paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            server.user_agent = self.headers["User-Agent"]
            number = self.path.split("/")[3]
            self.send_response(200 if number in ("45", "46", "47") else 404)
            self.send_header("Content-Type", "text/html" if number == "47" else "text/plain")
            self.send_header("Content-Length", "99" if number == "46" else "9")
            self.end_headers()
            self.wfile.write(b"Mara ran.")

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("NOVEL2GRAPH_GUTENBERG", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("NOVEL2GRAPH_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.requested_paths = requested_paths
    yield server
    server.shutdown()
    server.server_close()


def test_book_is_downloaded_once(mirror):
    assert [source.stem for source in find_sources(["gutenberg:45"])] == ["gutenberg-45"]
    assert [read_book("gutenberg:45").text for _ in range(2)] == ["Mara ran."] * 2
    assert mirror.requested_paths == ["/cache/epub/45/pg45.txt"]


@pytest.mark.parametrize(
    ("number", "cause"),
    [
        ("46", "whole book"),
        ("47", "whole book"),
        ("48", "no such text"),
        ("../x", "not a book's number"),
    ],
)
def test_failed_download_is_not_cached(mirror, tmp_path, number, cause):
    with pytest.raises(BookError, match=f"^gutenberg:{number}: .*{cause}"):
        read_book(f"gutenberg:{number}")
    assert not list(tmp_path.rglob("*.txt"))


def test_unreachable_network_is_reported(mirror, monkeypatch):
    def raise_unreachable(*_, **__):
        raise OSError("Network is unreachable")

    monkeypatch.setattr("socket.create_connection", raise_unreachable)
    with pytest.raises(BookError, match=r"cannot reach .*Check the network"):
        read_book("gutenberg:45")


def test_default_source_is_mirror_and_not_main_site(tmp_path, monkeypatch):
    urls = []
    monkeypatch.delenv("NOVEL2GRAPH_GUTENBERG", raising=False)
    monkeypatch.setenv("NOVEL2GRAPH_CACHE", str(tmp_path))
    monkeypatch.setattr(gutenberg_download, "_fetch_text", lambda url: urls.append(url) or b"Text")
    assert gutenberg_download.download_book("045") == b"Text"
    assert urls == ["https://gutenberg.pglaf.org/cache/epub/45/pg45.txt"]


def test_requests_are_identified_and_two_seconds_apart(mirror, tmp_path, monkeypatch):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    with contextlib.suppress(BookError):
        read_book("gutenberg:48")
    assert not delays
    os.utime(tmp_path / "gutenberg" / "last-request", (1000, 1000))
    monkeypatch.setattr(time, "time", lambda: 1000.5)
    read_book("gutenberg:45")
    read_book("gutenberg:45")
    assert delays == [1.5]
    assert mirror.user_agent.startswith(f"novel2graph/{__version__} (automated")


def test_unwritable_cache_is_reported_before_any_request(mirror, tmp_path):
    (tmp_path / "gutenberg").touch()
    with pytest.raises(SetupError, match="cache cannot be written"):
        read_book("gutenberg:45")
    assert not mirror.requested_paths
