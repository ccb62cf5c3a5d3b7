"""Listens for the reading page."""

import secrets
import signal
import socket
from collections.abc import Callable
from concurrent.futures import Executor

import uvicorn

from failcost.errors import FailcostError
from failcost.review.app import Site
from failcost.review.desk import Desk
from failcost.review.publishing import Publisher
from failcost.workspace.folder import Workspace

_LOOPBACK = "127.0.0.1"
_EVERY_INTERFACE = "0.0.0.0"


def serve_page(
    workspace: Workspace,
    reviewer: str | None,
    port: int,
    shared_at: str | None,
    new_process: Callable[[], Executor],
    announce: Callable[[str], None],
) -> None:
    """Until it is interrupted. `announce` is given the link once the page can be opened."""
    desk, host = Desk(workspace), shared_at or _LOOPBACK
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise FailcostError(f"Cannot listen at {host}, port {port}: {error.strerror}.") from None
    with listener:
        # Without it a small reply waits for the last one's acknowledgement, which is 40 ms on every key.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = socket.gethostname().lower() if host == _EVERY_INTERFACE else host.lower()
        site = Site(desk, Publisher(workspace.root, new_process), secrets.token_urlsafe(24), reviewer)
        application = site.application({name, _LOOPBACK, "localhost"})
        desk.sheet_votes()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(f"http://{name}:{listener.getsockname()[1]}/{site.secret}/")
        # Its log of requests would hold the secret.
        quiet = {"log_level": "warning", "access_log": False, "server_header": False, "proxy_headers": False}
        config = uvicorn.Config(application, lifespan="off", ws="none", timeout_graceful_shutdown=1, **quiet)  # type: ignore[arg-type]
        uvicorn.Server(config).run([listener])
