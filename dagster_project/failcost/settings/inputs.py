"""`[inputs.NAME]`: where one input comes from, and how it is read."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from failcost.settings.base import Section, TimeZone


def _as_texts(value: Any) -> Any:
    """One value or several, each as a cell would spell it."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(v).lower() if isinstance(v, bool) else str(v) if isinstance(v, int | float) else v for v in values]


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding such as 'utf-8' or 'cp1252'") from None


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_texts), Field(min_length=1)]
ExportName = Literal["langfuse", "phoenix", "langsmith", "opentelemetry", "zendesk", "intercom", "label_studio"]


def _require_one(section: Section, *names: str) -> None:
    if sum(getattr(section, name) is not None for name in names) != 1:
        raise ValueError(f"give exactly one of {', '.join(names)}")


class Cutoff(Section):
    """Which of a surface's scores are flags."""

    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    equals: Texts | None = None

    @model_validator(mode="after")
    def _one_direction(self) -> Self:
        _require_one(self, "above", "at_least", "below", "at_most", "equals")
        return self


class Link(Section):
    """How a ticket finds its conversation."""

    field: str | None = None
    tag: str | None = Field(None, min_length=1)
    user: str | None = None
    hours: float = Field(24, gt=0, le=24 * 366)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        _require_one(self, "field", "tag", "user")
        return self


class SourceSettings(Section):
    path: str | None = Field(None, min_length=1)
    url: str | None = None
    database: str | None = None
    query: str | None = None
    name: str | None = None

    format: ExportName | None = None
    sheet: Texts | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    time_zone: TimeZone | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None

    columns: dict[str, Texts] = {}
    id_separator: str = "_"
    ignore_columns: tuple[str, ...] = ()
    keep: dict[str, Texts] = {}
    drop: dict[str, Texts] = {}
    require_input: bool = True
    missing_rows: Literal["keep", "withdraw"] | None = None

    mode_columns: tuple[str, ...] | None = None
    verdicts: dict[str, Literal["pass", "fail", "unread"]] = {}
    blank_rows: Literal["unread", "pass"] | None = None

    surface: str | None = None
    cutoffs: dict[str, Cutoff] = {}

    link: Link | None = None
    handoff_states: Texts = ("routed_to_team", "escalated")

    @property
    def is_remote(self) -> bool:
        return bool(self.url or self.database)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.database) != bool(self.query):
            raise ValueError("give both database and query")
        if sum(map(bool, (self.path, self.url, self.database))) > 1:
            raise ValueError("give only one of path, url and database, and list further ones under sources")
        return self


class InputSettings(SourceSettings):
    sources: tuple[SourceSettings, ...] = ()
    sample_rate: float = Field(1, gt=0, le=1)

    @property
    def all_sources(self) -> tuple[SourceSettings, ...]:
        return (self, *self.sources)

    @model_validator(mode="after")
    def _sources_are_distinct(self) -> Self:
        if not all(source.path or (source.is_remote and source.name) for source in self.sources):
            raise ValueError("each of sources needs a path, or a url or database and a name")
        names = [source.name for source in self.all_sources if source.is_remote]
        if len(set(names)) < len(names):
            raise ValueError("two sources have the same name")
        return self
