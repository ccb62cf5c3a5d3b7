"""Who may come in: the holder of the link, at the address that was printed, from the page itself."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = "Content-Security-Policy"
_NEVER = "default-src 'none'; img-src data:; frame-ancestors 'none'; base-uri 'none'"
REPORT_POLICY = f"{_NEVER}; style-src 'unsafe-inline'"
_HEADERS = {
    POLICY: f"{_NEVER}; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'",
    # The secret is in the address and not in a cookie, since cookies go to every port of a host.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    secret: str
    host_names: Collection[str]  # on any port, so that it can be reached through a tunnel

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            is_known = urlsplit(f"//{host}").hostname in self.host_names
        except ValueError:
            is_known = False
        if not is_known:
            return "This page answers only at the address that failcost review printed."
        if not secrets.compare_digest(scope["path"].removeprefix("/").partition("/")[0].encode(), self.secret.encode()):
            return "Open the link that failcost review printed. It is a new one each time that the command starts."
        if (origin or scope["method"] not in ("GET", "HEAD")) and origin != f"http://{host}":
            return "This request did not come from the reading page."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_with_headers)
