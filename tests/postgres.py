"""A real, throwaway PostgreSQL on loopback. Import the `postgres` fixture into a test module to use it."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest


def _program(name):
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if not found:
        pytest.fail("these tests need PostgreSQL's server: apt-get install postgresql")
    return str(found)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass(frozen=True)
class Postgres:
    folder: Path
    port: int
    password: str
    host: str = "127.0.0.1"
    user: str = "failcost"
    database: str = "postgres"

    @property
    def url(self):
        return f"postgresql://{self.user}:{quote(self.password, safe='')}@{self.host}:{self.port}/{self.database}"

    def execute(self, sql):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def call(self, name, *arguments):
        """The server refuses to run as root."""
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}
        command = [_program(name), "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **identity)

    def start(self):
        options = f"-p {self.port} -h {self.host} -c unix_socket_directories= -c fsync=off"
        self.call("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.call("pg_ctl", "stop", "--wait", "-m", "immediate")


@contextmanager
def running_postgres():
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="failcost-postgres-") as folder:
        server = Postgres(Path(folder), free_port(), f"p@ss/{secrets.token_hex(8)}")
        (server.folder / "password").write_text(server.password)
        if os.geteuid() == 0:
            for path in (server.folder, server.folder / "password"):
                shutil.chown(path, "nobody")
        server.call(
            "initdb", "-U", server.user, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
        )
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server
