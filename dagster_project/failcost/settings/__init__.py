"""What `failcost.toml` may say."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import quote

from pydantic import Field, ValidationError, field_validator

from failcost.errors import InputError
from failcost.settings.base import Fraction, Section, TimeZone
from failcost.settings.delivery import Notifications, Postgres, Service
from failcost.settings.inputs import InputSettings
from failcost.settings.routing import Routing

_UNSET = InputSettings()
_AT_THE_TOP = "above the first [section] of the file"
CodingSheet = Literal["all_reads", "failures_only"]
Month = Annotated[str, Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]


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
    coding_sheet: dict[Month, CodingSheet] = {}  # each holds from its month on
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

    @field_validator("coding_sheet", mode="before")
    @classmethod
    def _by_month(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        if given is not None and given not in get_args(CodingSheet):
            raise ValueError('give "all_reads" or "failures_only", or a table of them by month')
        return {"0001-01": given} if given else {}

    def coding_sheet_in(self, month: str) -> CodingSheet | None:
        """What the sheet of YYYY-MM is declared to be."""
        return self.coding_sheet.get(max((each for each in self.coding_sheet if each <= month), default=""))

    @field_validator("trace_url")
    @classmethod
    def _is_an_address_with_the_id(cls, address: str | None) -> str | None:
        if address is not None and not re.fullmatch(r"(?i:https?)://[^\s/@]+/\S*\{conversation_id\}\S*", address):
            raise ValueError(
                "give a web address with {conversation_id} in it and no password, such as "
                "https://host/sessions/{conversation_id}"
            )
        return address

    @field_validator("levels")
    @classmethod
    def _holds_no_setting(cls, levels: dict[str, str]) -> dict[str, str]:
        """TOML gives a line to the section above it, and any name could be a level."""
        if misplaced := sorted(levels.keys() & cls.model_fields.keys()):
            raise ValueError(f"move {misplaced[0]} {_AT_THE_TOP}")
        return levels

    def trace_link(self, conversation_id: str) -> str | None:
        """The conversation's page in the team's own tool."""
        return self.trace_url and self.trace_url.replace("{conversation_id}", quote(conversation_id, safe=""))

    def input(self, name: str) -> InputSettings:
        return self.inputs.get(name, _UNSET)

    @property
    def segments(self) -> list[str]:
        """The names of the declared segments."""
        return sorted({name for each in self.inputs.values() for name in each.segment_headers})


def _not_toml(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Text that was pasted from a page often has a look-alike. The line itself may hold a secret, so is not quoted."""
    if place := re.search(r"at line (\d+), column (\d+)", str(error)):
        line, column = map(int, place.groups())
        if not (character := text.split("\n")[line - 1][column - 1 : column]).isascii():
            name = unicodedata.name(character, "control character").lower()
            return f"line {line} has a {name} in column {column}. Type that line again."
    return f"this is not TOML: {error}"


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        text = path.read_text(encoding="utf-8-sig")
        return Settings.model_validate(tomllib.loads(text))
    except UnicodeDecodeError:
        raise InputError(path.name, "it is not saved as UTF-8. Save it again in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(path.name, _not_toml(text, error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            is_misplaced = first["loc"][-1] in Settings.model_fields
            problem = f"move this line {_AT_THE_TOP}" if is_misplaced else "there is no such setting"
        raise InputError(path.name, f"{'.'.join(map(str, first['loc']))}: {problem}") from None
