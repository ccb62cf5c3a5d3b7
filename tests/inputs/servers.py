"""Servers on loopback: one that a function answers for, and real ones from environments of their own."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from tests.listeners import until
from tests.support import REPOSITORY


@dataclass
class Reply:
    body: object  # bytes, or else JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    path: str
    query: dict  # with the body of a POST
    headers: object


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        server.received.append(request := Received(address.path, dict(parse_qsl(address.query)) | sent, self.headers))
        reply = Reply(b"", server.refusals.pop(0), {"Retry-After": 0}) if server.refusals else server.answer(request)
        is_bytes = isinstance(reply.body, bytes)
        body = reply.body if is_bytes else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        usual = {"Content-Length": len(body), "Content-Type": "text/plain" if is_bytes else "application/json"}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """`refusals` are statuses with which it meets its next requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.received, server.refusals = answer, [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def python_of(environment):
    python = REPOSITORY / f".venv-{environment}" / "bin" / "python"
    if not python.exists():
        pytest.fail(f"these tests need .venv-{environment}: make test-services")
    return python


def direct():
    session = requests.Session()
    session.trust_env = False
    return session


@contextmanager
def running(arguments, folder, ready_at, **environment):
    """A server from .venv-servers, which inherits no setting and no key."""
    environment |= {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [python_of("servers"), *arguments], env=environment, cwd=folder, stdout=log, stderr=log
        )
    try:
        until(lambda: process.poll() is not None or direct().get(ready_at, timeout=5).ok)
        assert process.poll() is None, (folder / "log").read_text()
        yield
    finally:
        process.kill()
        process.wait()
