import socket

import pytest


@pytest.fixture
def closed_port():
    """Yield the URL of a local port that is bound for the test but not listening."""
    with socket.socket() as reserved_socket:
        reserved_socket.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved_socket.getsockname()[1]}"
