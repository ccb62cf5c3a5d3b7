"""HTTP for URLs and tracing tools: retries, and failures told in words that hold no address or key."""

import logging
from collections.abc import Callable, Mapping
from http.client import responses
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from failcost.inputs.remote.secrets import expanded
from failcost.inputs.source import Source

T = TypeVar("T")

TIMEOUT_SECONDS = 30
BACKOFF_SECONDS = 1.0  # doubles with each retry, so that six outlast a limit per minute
_LONGEST_WAIT_SECONDS = 300
_CAUSES: dict[type[Exception], str] = {
    requests.exceptions.SSLError: "the server's certificate is not trusted",
    requests.Timeout: f"the server was silent for {TIMEOUT_SECONDS} seconds",
    requests.ConnectionError: "the server could not be reached, or stopped answering",
    requests.exceptions.ChunkedEncodingError: "the reply broke off midway",
    requests.exceptions.ContentDecodingError: "the reply is not the gzip that it claims to be",
    requests.JSONDecodeError: "the reply is not whole JSON",
    requests.exceptions.InvalidHeader: "a header has a line break or a leading space",
}
_ADVICE = {
    401: "Check its key",
    403: "Check its key",
    404: "Check its address, and its project if it has one",
    429: "It still refused after six waits",
}


class _Patience(Retry):  # type: ignore[misc]  # urllib3 1 has no types
    def parse_retry_after(self, retry_after: str) -> float:
        return min(super().parse_retry_after(retry_after), _LONGEST_WAIT_SECONDS)


class Client(requests.Session):
    """Sends its keys to the configured server and to no other."""

    def __init__(self, address: str, keys: Mapping[str, str]) -> None:
        super().__init__()
        self.address, self.keys = address, keys
        self.headers.update(keys)
        retry = _Patience(
            total=6,
            connect=2,
            read=2,
            other=0,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,  # a POST here only queries
            backoff_factor=BACKOFF_SECONDS,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=retry))

    def is_elsewhere(self, address: str) -> bool:
        return self.should_strip_auth(self.address, address)

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        super().rebuild_auth(prepared_request, response)
        for name in self.keys if self.is_elsewhere(prepared_request.url or "") else ():
            prepared_request.headers.pop(name, None)

    def fetch(self, address: str, method: str = "GET", **options: Any) -> requests.Response:
        response = self.request(method, address, timeout=TIMEOUT_SECONDS, **options)
        response.raise_for_status()
        return response


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return ". ".join(
            filter(None, [f"the server answered {status} {responses.get(status, '')}", _ADVICE.get(status)])
        )
    return next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), "its address cannot be used")


def with_client(source: Source, keys: Mapping[str, str], work: Callable[[Client], T]) -> T:
    """`keys` are headers. Those in the settings come before them."""
    address = expanded(source, source.options.url or source.options.server)
    if not address.startswith(("http://", "https://")):
        raise source.error("the address must start with https:// or http://.")
    log = logging.getLogger("urllib3.connectionpool")  # its lines quote the address
    was_disabled, log.disabled = log.disabled, True
    try:
        urlsplit(address)
        with Client(address, {**keys, **expanded(source, source.options.headers)}) as client:
            return work(client)
    except (requests.RequestException, ValueError) as error:
        cause = _cause(error)
    finally:
        log.disabled = was_disabled
    # Raised out here, so that no log can show the library's error as its cause.
    raise source.error(f"it could not be fetched: {cause}.")
