"""A chat server on loopback that answers from a script."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from review.replies import PromptReader


class Response(NamedTuple):
    status: int
    body: object
    headers: tuple = (("Retry-After-Ms", "1"),)


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return PromptReader(self.body["messages"][0]["content"])


def build_completion(content, finish_reason="stop", refusal=None, **fields):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Response(
        200, {"choices": [{"message": message, "finish_reason": finish_reason}], **fields}
    )


def build_error(status, message):
    return Response(status, {"error": {"message": message}})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        script, requests = self.server.script, self.server.requests
        step = script[min(len(requests), len(script) - 1)]
        requests.append(request)
        if step is None:
            self.rfile.read(1)  # Returns when the client gives up and disconnects.
            return
        response = step if isinstance(step, Response) else build_completion(step(request.prompt))
        is_text = isinstance(response.body, str)
        data = (response.body if is_text else json.dumps(response.body)).encode()
        with suppress(OSError):
            self.send_response(response.status)
            self.send_header("Content-Type", "text/html" if is_text else "application/json")
            for name, value in (("Content-Length", len(data)), *response.headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def run_server():
    """Yield a server with `url`, `requests` and a `script`, whose last step repeats.

    A step is a Response, a function from a PromptReader to the reply's text, or None for no answer.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = [PromptReader.format_reply], []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
