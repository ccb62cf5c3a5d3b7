"""Settings that take values from the environment, and messages that must not show them."""

import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

from failcost.inputs.source import Source

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def from_environment(source: Source, name: str) -> str:
    if not (text := os.environ.get(name, "")):
        raise source.error(f"the environment variable {name} is not set.")
    return text


def expanded(source: Source, setting: Any) -> Any:
    """A text, or a table of them, with each ${NAME} taken from the environment."""
    if isinstance(setting, dict):
        return {key: expanded(source, value) for key, value in setting.items()}
    if not isinstance(setting, str):
        return setting

    def value(variable: re.Match[str]) -> str:
        is_password = "://" in setting[: variable.start()] and "@" in setting[variable.end() :]
        text = from_environment(source, variable[1])
        return quote(text, safe="") if is_password else text

    return _VARIABLE.sub(value, setting)


def without_secrets(error: Exception, setting: object, addresses: Iterable[str] = ()) -> str:
    """The first line of a library's message, less all that came from the environment or could be a password."""
    secrets = {os.environ.get(name, "") for name in _VARIABLE.findall(str(setting))}
    for address in addresses:
        parts = [*re.findall(r"://[^/:]*:(.+)@", address), *re.findall(r"[?&;][^=&;]+=([^&;]{4,})", address)]
        # An @ in a password makes its tail look like the host.
        pieces = [piece for secret in {*secrets, *parts} - {address} if "@" in secret for piece in secret.split("@")]
        secrets.update([address, *parts, *pieces])
    text = str(getattr(error, "orig", None) or error).strip() or type(error).__name__
    for secret in sorted({form for s in secrets for form in (s, unquote(s), quote(s, safe="")) if form}, key=len)[::-1]:
        text = text.replace(secret, "***")
    return text.splitlines()[0]
