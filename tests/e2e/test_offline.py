import os
import subprocess
import sys

from tests.listeners import Webhook, listening
from tests.months import Months
from tests.support import Space

# Every Python process of a run loads this. It records an attempt and stops it before it leaves the process.
WATCH = """
import os, socket, sys

def watch(event, arguments):
    is_lookup = event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
    if is_lookup or event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX:
        with open(os.environ["ATTEMPTS"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network")

sys.addaudithook(watch)
"""


def test_a_default_run_opens_no_connection(tmp_path):
    space, attempts = Months().typical("2026-01").write(Space(tmp_path / "space")), tmp_path / "attempts"
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    attempts.touch()
    # Nothing inherited may be what switches a library's telemetry off.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "ATTEMPTS": str(attempts)}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    def failcost(command, **more):
        return subprocess.run([sys.executable, "-m", "failcost", command, space.root], env=environment | more)

    assert failcost("run").returncode == 0
    assert attempts.read_text() == ""

    space.configure('[notifications]\nurls = ["${HOOK}"]')
    with listening(Webhook) as hook:
        failcost("test-notifications", HOOK=f"json://{hook.address}")
    assert "127.0.0.1" in attempts.read_text(), "the watch would not have seen a connection"
