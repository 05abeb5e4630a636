"""A server on loopback, which can misbehave as publishers' servers do."""

import hashlib
import http.server
import math
import threading
from dataclasses import dataclass, field

import pytest

from benchmark import Remote


@dataclass
class Served:
    address: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    sent: int = 0  # bytes
    cut_after: int | None = None  # bytes of each answer
    cuts: float = math.inf  # answers that are cut
    resumes: bool = True
    states_length: bool = True
    busy: int = 0  # requests that are still to be turned away

    def __call__(self, name, content, *, served=None):
        """Put bytes on the server, and get their `Remote`. `served` stands in their place; empty, nothing does."""
        if served != b"":
            self.files[f"/{name}"] = served or content
        return Remote(f"{self.address}/{name}", hashlib.sha256(content).hexdigest())


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        served = self.server.served
        served.asked.append(self.path)
        if served.busy:
            served.busy -= 1
            self.send_error(503)
        elif self.path not in served.files:
            self.send_error(404)
        else:
            self.send_file(served, served.files[self.path])

    def send_file(self, served, content):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if served.resumes else 0
        if start >= len(content):
            self.send_error(416)
            return
        self.send_response(206 if start else 200)
        if served.states_length:
            self.send_header("Content-Length", len(content) - start)
        self.end_headers()
        body = content[start:][: served.cut_after if served.cuts > 0 else None]
        served.cuts -= 1
        served.sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("benchmark.data.transfer.PAUSES", (0, 0, 0))
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.served = Served(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.served
        server.shutdown()
