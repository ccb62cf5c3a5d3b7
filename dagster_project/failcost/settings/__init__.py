"""What `failcost.toml` may say."""

import re
import tomllib
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import Field, ValidationError, field_validator

from failcost.errors import InputError
from failcost.settings.base import Fraction, Section, TimeZone
from failcost.settings.delivery import Notifications, Postgres, Service
from failcost.settings.inputs import InputSettings
from failcost.settings.routing import Routing


class AlertThresholds(Section):
    audit_grace_days: int = Field(10, ge=0)
    audit_min_reads: int = Field(100, ge=0)
    audit_min_failures: int = Field(10, ge=0)
    audit_random_p_value: Fraction = 0.001
    audit_max_unread_share: Fraction = 0.1
    coding_min_failures: int = Field(30, ge=0)
    pool_max_unread_share: Fraction = 0.05
    blind_spot_p_value: Fraction = 0.05
    volume_jump_factor: float = Field(2, gt=1)
    judge_coverage_factor: float = Field(1.5, gt=1)
    max_unmatched_share: Fraction = 0.5
    unseen_loss_factor: float = Field(30, ge=0)


class Plan(Section):
    max_reads: int = Field(2000, ge=1, le=1_000_000)
    payback_horizon_months: float = Field(12, gt=0)


class Resources(Section):
    memory_limit_gb: float | None = Field(None, ge=0.25)


class SparkSettings(Section):
    master: str = "local[*]"
    conf: dict[str, str] = {}


class Settings(Section):
    time_zone: TimeZone = "UTC"
    currency: str = Field("USD", min_length=1, max_length=8)
    confidence: float = Field(0.95, ge=0.5, le=0.999)
    coding_sheet: Literal["all_reads", "failures_only"] | None = None
    engine: Literal["duckdb", "spark"] = "duckdb"
    built_in_surfaces: bool = True
    trace_url: str | None = None
    levels: dict[str, str] = {
        "1": "The user notices and carries on.",
        "3": "The user has to repeat themselves or ask a person.",
        "9": "The user acts on a wrong answer, or leaves.",
    }
    thresholds: AlertThresholds = AlertThresholds()
    plan: Plan = Plan()
    resources: Resources = Resources()
    spark: SparkSettings = SparkSettings()
    notifications: Notifications = Notifications()
    postgres: Postgres = Postgres()
    service: Service = Service()
    routing: Routing = Routing()
    inputs: dict[str, InputSettings] = {}

    @field_validator("trace_url")
    @classmethod
    def _is_an_address_with_the_id(cls, address: str | None) -> str | None:
        if address is not None and not re.fullmatch(r"(?i:https?)://[^\s/@]+/\S*\{conversation_id\}\S*", address):
            raise ValueError(
                "give a web address with {conversation_id} in it and no password, such as "
                "https://host/sessions/{conversation_id}"
            )
        return address

    def trace_link(self, conversation_id: str) -> str | None:
        """The conversation's page in the team's own tool."""
        return self.trace_url and self.trace_url.replace("{conversation_id}", quote(conversation_id, safe=""))

    def input(self, name: str) -> InputSettings:
        return self.inputs.get(name, InputSettings())

    @property
    def segments(self) -> list[str]:
        """The names of the declared segments."""
        return sorted({name for each in self.inputs.values() for name in each.segment_headers})


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(path.name, f"this is not UTF-8 TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        where = ".".join(map(str, first["loc"]))
        raise InputError(path.name, f"{where}: {problem.removeprefix('Value error, ')}") from None
