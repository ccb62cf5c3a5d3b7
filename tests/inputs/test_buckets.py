"""Files at an fsspec address: in memory, and on an S3 server."""

import gzip

import fsspec
import pytest

from tests.inputs.servers import running
from tests.postgres import free_port

LOG = "conversation_id,started_at\nc{0},2026-06-0{0}\n"


def ids(intake):
    return intake.load().rows("conversations", "conversation_id")


def test_a_file_a_folder_or_a_pattern(new_intake, tmp_path):
    store, folder = fsspec.filesystem("memory"), f"/{tmp_path.name}"
    store.pipe({f"{folder}/{n}/log.csv": LOG.format(n).encode() for n in (1, 2)} | {f"{folder}/_SUCCESS": b""})
    for path, expected in (("", ["c1", "c2"]), ("/*/log.csv", ["c1", "c2"]), ("/2/log.csv", ["c2"])):
        intake = new_intake()
        intake.configure(f'[inputs.conversations]\npath = "memory://{folder}{path}"')
        assert ids(intake) == expected
    intake = new_intake()
    intake.configure(f'[inputs.conversations]\npath = "memory://{folder}/absent"')
    assert "there is no file at path" in str(intake.refusal())


@pytest.mark.services
def test_s3(intake, tmp_path, monkeypatch):
    port, secret = free_port(), "made-up-s3cret"
    address = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("BUCKET_SECRET", secret)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    options = f'storage_options = {{ endpoint_url = "{address}", key = "made-up", secret = "${{BUCKET_SECRET}}" }}'
    intake.configure(f'[inputs.conversations]\npath = "s3://chats/logs"\n{options}')
    server = ["-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with running(server, tmp_path, address, AWS_EC2_METADATA_DISABLED="true"):
        store = fsspec.filesystem("s3", endpoint_url=address, key="made-up", secret=secret)
        store.mkdir("chats")
        store.pipe(
            {"chats/logs/1.csv": LOG.format(1).encode(), "chats/logs/2.csv.gz": gzip.compress(LOG.format(2).encode())}
        )
        store.pipe({"chats/logs/manifests/1.json": b"{}", "chats/logs-old/9.csv": LOG.format(9).encode()})
        assert ids(intake) == ["c1", "c2"]

        store.pipe({"chats/logs/2.csv.gz": gzip.compress((LOG.format(2) + "c3,2026-06-03\n").encode())})
        seen = len((tmp_path / "log").read_text())
        assert ids(intake) == ["c1", "c2", "c3"]
        requests = (tmp_path / "log").read_text()[seen:]
        assert ("logs/2.csv.gz" in requests, "logs/1.csv" in requests) == (True, False)

        store.pipe({"chats/logs/4.csv": b"conversation_id,started_at\nc4,soon\n"})
        assert str(intake.refusal()).startswith("s3://chats/logs/4.csv, row 2, column started_at")
    assert not [file for file in intake.root.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]
