"""`[notifications]`, `[postgres]` and `[service]`: where a publication goes, and when one is made."""

import os
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from failcost.settings.base import Section


def _names_a_variable(text: str) -> str:
    if not re.fullmatch(r"\$\{\w+\}", text):
        raise ValueError('this address is a secret. Put it in an environment variable, and write "${NAME}" here')
    return text


Secret = Annotated[str, AfterValidator(_names_a_variable)]


def reveal(secret: Secret) -> str:
    """Empty when the variable is not set."""
    return os.environ.get(secret[2:-1], "").strip()


class Notifications(Section):
    urls: tuple[Secret, ...] = ()
    min_severity: Literal["info", "warning", "error"] = "warning"
    report_url: str | None = None


class Postgres(Section):
    database: Secret | None = None
    schema_name: str = Field("failcost", alias="schema", pattern=r"^\w{1,63}$")


class Service(Section):
    schedule: str = "0 6 1 * *"
    poll_seconds: int = Field(60, ge=1)
