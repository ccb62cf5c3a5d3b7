"""`[inputs.NAME]`: where one input comes from, and how it is read."""

import codecs
import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from failcost.settings.base import Section, TimeZone

BUILT_IN_SEGMENTS = ("week", "intent")


def _as_texts(value: Any) -> Any:
    """One value or several, each as a cell would spell it."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(v).lower() if isinstance(v, bool) else str(v) if isinstance(v, int | float) else v for v in values]


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding such as 'utf-8' or 'cp1252'") from None


def _tidy_name(header: str) -> str:
    return re.sub(r"[\W_]+", "_", header.lower()).strip("_")


def _distinct_segments(headers: tuple[str, ...]) -> tuple[str, ...]:
    names = list(map(_tidy_name, headers))
    for header, name in zip(headers, names, strict=True):
        if name in BUILT_IN_SEGMENTS:
            raise ValueError(f"{name} is always a segment. Take it out of this list")
        if not name or names.count(name) > 1:
            raise ValueError(f"{header!r} must be a column's name, and be listed once")
    return headers


Headers = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]
Texts = Annotated[Headers, Field(min_length=1)]
ExportName = Literal[
    "langfuse", "phoenix", "langsmith", "braintrust", "opentelemetry", "zendesk", "intercom", "label_studio"
]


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
    headers: dict[str, str] = {}
    storage_options: dict[str, Any] = {}

    server: str | None = None
    project: str | None = None
    since: date | None = None
    lookback_days: float | None = Field(None, gt=0, le=3660)

    format: ExportName | None = None
    sheet: Texts | None = None
    rows: Texts | None = None
    complete: bool = False
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    time_zone: TimeZone | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None

    columns: dict[str, Headers] = {}
    combine: dict[str, Literal["joined", "first_filled"]] = {}
    id_separator: str = "_"
    ignore_columns: tuple[str, ...] = ()
    keep: dict[str, Texts] = {}
    drop: dict[str, Texts] = {}
    require_input: bool = True
    roles: dict[str, Literal["user", "assistant", "system", "tool"]] = {}
    repeats_turns: bool | None = None

    marks: dict[str, Literal["failure", "success", "ignore"]] = {}
    mark_words: dict[str, bool] = {}
    mode_columns: tuple[str, ...] | None = None
    verdicts: dict[str, Literal["pass", "fail", "unread"]] = {}
    blank_rows: Literal["unread", "pass", "fail"] | None = None

    surface: str | None = None
    lists_surfaces: bool | None = None
    cutoffs: dict[str, Cutoff] = {}

    link: Link | None = None
    handoff_states: Texts = ("routed_to_team", "escalated")

    @property
    def is_fetched(self) -> bool:
        """Whether it is one source with a name, and not files."""
        return bool(self.url or self.database or self.server)

    @property
    def is_remote(self) -> bool:
        return self.is_fetched or "://" in (self.path or "")

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.database) != bool(self.query):
            raise ValueError("give both database and query")
        if sum(map(bool, (self.path, self.url, self.database, self.server))) > 1:
            raise ValueError("give only one of path, url, database and server, and list further ones under sources")
        if self.headers and not (self.url or self.server):
            raise ValueError("headers needs a url or a server")
        if self.storage_options and "://" not in (self.path or ""):
            raise ValueError("storage_options needs a path such as s3://bucket/logs")
        return self

    @model_validator(mode="after")
    def _combines_named_columns(self) -> Self:
        for name in self.combine.keys() - self.columns.keys():
            raise ValueError(f"combine.{name} needs a list of headers under columns.{name}")
        return self

    @model_validator(mode="after")
    def _whole_pull(self) -> Self:
        if not self.server:
            if self.project or self.since or self.lookback_days:
                raise ValueError("project, since and lookback_days need a server")
        elif self.format not in ("langfuse", "phoenix", "langsmith"):
            raise ValueError('with a server, format must be "langfuse", "phoenix" or "langsmith"')
        elif not self.since:
            raise ValueError("with a server, give the first day to pull, as in since = 2026-06-01")
        elif bool(self.project) == (self.format == "langfuse"):
            raise ValueError("Phoenix and LangSmith need a project, and Langfuse takes it from your keys")
        return self


class InputSettings(SourceSettings):
    sources: tuple[SourceSettings, ...] = ()
    missing_rows: Literal["keep", "withdraw"] | None = None
    rows_are: Literal["versions", "events"] | None = None
    judged_all: Annotated[Headers, AfterValidator(lambda names: tuple(map(_tidy_name, names)))] = ()
    sample_rate: float = Field(1, gt=0, le=1)
    segments: Annotated[Headers, Field(max_length=20), AfterValidator(_distinct_segments)] = ()

    @property
    def segment_headers(self) -> dict[str, str]:
        """By the segment's name, as the setting spells it."""
        return {_tidy_name(header): header for header in self.segments}

    @property
    def all_sources(self) -> tuple[SourceSettings, ...]:
        return (self, *self.sources)

    @model_validator(mode="after")
    def _sources_are_distinct(self) -> Self:
        if not all(source.path or (source.is_fetched and source.name) for source in self.sources):
            raise ValueError("each of sources needs a path, or a url, database or server and a name")
        names = [source.name for source in self.all_sources if source.is_fetched]
        if len(set(names)) < len(names):
            raise ValueError("two sources have the same name")
        return self
