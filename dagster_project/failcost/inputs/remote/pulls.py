"""Pulls spans and scores from Langfuse, Phoenix and LangSmith, as the records that their exports hold."""

import base64
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

from failcost.inputs.context import Context
from failcost.inputs.exports.scores import filters_origin
from failcost.inputs.formats.pages import next_page
from failcost.inputs.remote.periods import Period, periods_to_pull
from failcost.inputs.remote.secrets import from_environment
from failcost.inputs.remote.web import Client, with_client
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

Record = dict[str, Any]

_PHOENIX_IDS_AT_ONCE = 100  # they go in the address, whose length servers limit
_LANGSMITH_LONGEST_PERIOD = timedelta(days=400)
_LANGSMITH_FIELDS = (
    "ID", "TRACE_ID", "THREAD_ID", "PARENT_RUN_IDS", "NAME", "RUN_TYPE", "STATUS", "TAGS", "START_TIME", "METADATA",
    "INPUTS", "REFERENCE_EXAMPLE_ID",
)  # fmt: skip
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def _between(period: Period, start_name: str, end_name: str) -> dict[str, str]:
    return {name: f"{time.isoformat()}Z" for name, time in zip((start_name, end_name), period, strict=True) if time}


def _listed(source: Source, records: Any) -> list[Record]:
    if not (isinstance(records, list) and all(isinstance(record, dict) for record in records)):
        raise source.error("the server's reply has no list of records. Check `server` and `format`.")
    return records


def _pages(source: Source, client: Client, path: str, asked: dict[str, Any], method: str = "GET") -> Iterator[Record]:
    """A page may be short or empty and still not be the last."""
    cursors = set()
    while True:
        sent = {"params" if method == "GET" else "json": asked}
        reply = client.fetch(client.address.rstrip("/") + path, method, **sent).json()
        yield from _listed(source, isinstance(reply, dict) and reply.get("data", reply.get("items")))
        if not ((following := next_page(reply)) and following.parameter):
            return
        if following.parameter in cursors:
            raise source.error("the reply leads back to a page that it has given, so its end cannot be reached.")
        cursors.add(following.parameter)
        asked = asked | dict([following.parameter])


def _only_people(source: Source, origin: str) -> bool:
    return source.schema.role == "label" and not filters_origin(source, origin)


def _langfuse(source: Source, client: Client, period: Period) -> Iterator[Record]:
    if source.schema in TRAFFIC:
        asked = {"fields": "core,basic,io,metadata,trace_context" + ",model" * bool(source.segments), "limit": 1000}
        asked |= _between(period, "fromStartTime", "toStartTime")
        return _pages(source, client, "/api/public/v2/observations", asked)
    asked = {"fields": "details,subject,annotation", "limit": 100} | _between(period, "fromTimestamp", "toTimestamp")
    asked |= {"source": "ANNOTATION"} if _only_people(source, "source") else {}
    return _pages(source, client, "/api/public/v3/scores", asked)


def _phoenix(source: Source, client: Client, period: Period) -> Iterator[Record]:
    project = f"/v1/projects/{quote(source.options.project or '', safe='')}"
    spans = _pages(source, client, f"{project}/spans", {"limit": 1000} | _between(period, "start_time", "end_time"))
    if source.schema in TRAFFIC:
        yield from spans
        return
    # Phoenix lists annotations only by the ids of what they are about.
    ids: dict[str, set[str]] = {"span": set(), "trace": set(), "session": set()}
    for span in spans:
        ids["span"].add(span["context"]["span_id"])
        ids["trace"].add(span["context"]["trace_id"])
        ids["session"].add(str((span.get("attributes") or {}).get("session.id") or ""))
    for kind, found in ids.items():
        known = sorted(filter(None, found))
        for start in range(0, len(known), _PHOENIX_IDS_AT_ONCE):
            asked = {f"{kind}_ids": known[start : start + _PHOENIX_IDS_AT_ONCE], "limit": 1000}
            yield from _pages(source, client, f"{project}/{kind}_annotations", asked)


def _langsmith_project(source: Source, client: Client) -> str:
    name = source.options.project or ""
    if _UUID.fullmatch(name):
        return name
    found = client.fetch(f"{client.address.rstrip('/')}/api/v1/sessions", params={"name": name}).json()
    for project in _listed(source, found):
        if project.get("name") == name:
            return str(project["id"])
    raise source.error(f"LangSmith has no project named {name!r} for this key.")


def _langsmith(source: Source, client: Client, period: Period) -> Iterator[Record]:
    project = _langsmith_project(source, client)
    if source.schema in TRAFFIC:
        fields = [*_LANGSMITH_FIELDS, *["OUTPUTS"] * (source.schema.name == "messages")]
        start, end = period[0], period[1] or datetime.now(UTC).replace(tzinfo=None)
        while start < end:
            part = start, min(end, start := start + _LANGSMITH_LONGEST_PERIOD)
            asked = {"project_ids": [project], "selects": fields, "page_size": 1000}
            asked |= _between(part, "min_start_time", "max_start_time")
            yield from _pages(source, client, "/api/v2/runs/query", asked, "POST")
        return
    # Pages go by offset, so feedback that arrives during the pull must not move them.
    until_now = period[0], datetime.now(UTC).replace(tzinfo=None)
    asked = {"session": project, "limit": 100, "include_user_names": "true"}
    asked |= _between(until_now, "min_created_at", "max_created_at")
    asked |= {"source": "app"} if _only_people(source, "feedback_source") else {}
    address, offset = f"{client.address.rstrip('/')}/api/v1/feedback", 0
    while page := _listed(source, client.fetch(address, params=asked | {"offset": offset}).json()):
        yield from page
        offset += len(page)


def _keys(source: Source) -> dict[str, str]:
    """From the variables that each tool's own client reads, unless `headers` gives the key."""
    tool, given = source.options.format, set(map(str.lower, source.options.headers))
    if given & {"authorization", "x-api-key"}:
        return {}
    if tool == "langfuse":
        pair = ":".join(from_environment(source, f"LANGFUSE_{kind}_KEY") for kind in ("PUBLIC", "SECRET"))
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    if tool == "phoenix":
        return {"Authorization": f"Bearer {key}"} if (key := os.environ.get("PHOENIX_API_KEY")) else {}
    workspace = {"X-Tenant-Id": tenant} if (tenant := os.environ.get("LANGSMITH_WORKSPACE_ID")) else {}
    return {"X-API-Key": from_environment(source, "LANGSMITH_API_KEY")} | workspace


_TOOLS: dict[str | None, Callable[[Source, Client, Period], Iterable[Record]]] = {
    "langfuse": _langfuse,
    "phoenix": _phoenix,
    "langsmith": _langsmith,
}


def pull(context: Context, source: Source, folder: Path) -> Path:
    """Every page is on disk before any is read, so a pull that fails midway changes nothing."""
    path, records = folder / "pulled.jsonl", _TOOLS[source.options.format]

    def save(client: Client) -> None:
        with path.open("w", encoding="utf-8") as file:
            for period in periods_to_pull(context, source):
                file.writelines(json.dumps(record) + "\n" for record in records(source, client, period))

    with_client(source, _keys(source), save)
    return path
