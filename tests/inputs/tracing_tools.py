"""Mocks of Langfuse's and LangSmith's APIs. test_tracing_servers.py holds them to each vendor's own client."""

import base64
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.inputs.servers import Reply

PROJECT = str(uuid.UUID(int=1))
PAGE = 2


def _id(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def _time(text):
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or UTC)


def _between(records, key, start, end):
    return [r for r in records if _time(start) <= _time(r[key]) and (not end or _time(r[key]) < _time(end))]


def _page(records, query):
    start = int(query.get("cursor") or 0)
    return records[start : start + PAGE], str(start + PAGE) if start + PAGE < len(records) else None


@dataclass
class Tool:
    spans: list = field(default_factory=list)
    scores: list = field(default_factory=list)
    fails_after_first_page: bool = False

    def __call__(self, request):
        if not self.is_signed_in(request.headers):
            return Reply({}, 401)
        if self.fails_after_first_page and request.query.get("cursor"):
            return Reply({}, 500)
        return self.answer(request.path, request.query)

    def put(self, score):
        self.scores = [*(each for each in self.scores if each["id"] != score["id"]), score]


class Langfuse(Tool):
    settings = 'format = "langfuse"'
    chat_column = "sessionId"

    def is_signed_in(self, headers):
        pair = b"made-up-langfuse_public_key:made-up-langfuse_secret_key"
        return headers["Authorization"] == f"Basic {base64.b64encode(pair).decode()}"

    def turn(self, chat, at, said):
        trace = _id(chat, at)
        root = {"id": _id(trace), "traceId": trace, "startTime": f"{at}Z", "projectId": "p", "type": "SPAN"}
        root |= {"parentObservationId": None, "sessionId": chat, "name": "turn", "input": said, "output": "One moment"}
        tool = {"id": _id(trace, 1), "parentObservationId": root["id"], "type": "TOOL", "name": "find"}
        self.spans += [root | tool | {"input": '{"order": 7}', "output": "shipped"}, root]
        return trace

    def score(self, trace, name, value, at, by_person=False):
        times = dict.fromkeys(("timestamp", "createdAt", "updatedAt"), f"{at}Z")
        kind = {"dataType": "CATEGORICAL" if isinstance(value, str) else "NUMERIC", "value": value}
        origin = {"source": "ANNOTATION", "authorUserId": "a", "queueId": "q"} if by_person else {"source": "EVAL"}
        own = {"id": _id(trace, name), "projectId": "p", "environment": "production", "name": name}
        self.put(own | times | kind | origin | {"subject": {"kind": "trace", "id": trace}})

    def answer(self, path, query):
        if path == "/api/public/v2/observations":
            assert int(query["limit"]) <= 1000 and {"basic", "io"} <= set(query["fields"].split(","))
            records = _between(self.spans, "startTime", query["fromStartTime"], query.get("toStartTime"))
            unasked = {"model"} - set(query["fields"].split(","))
            records = [{key: value for key, value in each.items() if key not in unasked} for each in records]
        else:
            assert path == "/api/public/v3/scores" and int(query["limit"]) <= 100 and "subject" in query["fields"]
            records = _between(self.scores, "timestamp", query["fromTimestamp"], query.get("toTimestamp"))
            records = [each for each in records if query.get("source") in (None, each["source"])]
        data, cursor = _page(records, query)
        return Reply({"data": data, "meta": {"limit": PAGE} | ({"cursor": cursor} if cursor else {})})


class LangSmith(Tool):
    settings = 'format = "langsmith"\nproject = "store"'
    chat_column = "metadata.thread_id"

    def is_signed_in(self, headers):
        return headers["X-API-Key"] == "made-up-langsmith_api_key"

    def turn(self, chat, at, said):
        trace = _id(chat, at)
        root = {"id": trace, "trace_id": trace, "start_time": f"{at}Z", "run_type": "CHAIN", "name": "turn"}
        root |= {"parent_run_ids": [], "metadata": {"thread_id": chat}, "outputs": {"output": "One moment"}}
        tool = {"id": _id(trace), "parent_run_ids": [trace], "run_type": "TOOL", "name": "find", "inputs": {"order": 7}}
        self.spans += [root | tool | {"outputs": {"output": "shipped"}}, root | {"inputs": {"input": said}}]
        return trace

    def score(self, trace, name, value, at, by_person=False):
        own = {"id": _id(trace, name), "run_id": trace, "trace_id": trace, "session_id": PROJECT, "key": name}
        own |= {"created_at": at, "modified_at": at, "value" if isinstance(value, str) else "score": value}
        self.put(own | {"feedback_source": {"type": "app", "user_name": "a"} if by_person else {"type": "model"}})

    def answer(self, path, query):
        if path == "/api/v1/sessions":
            return Reply([{"id": PROJECT, "name": "store"}] * (query["name"] == "store"))
        if path == "/api/v1/feedback":
            assert int(query["limit"]) <= 100 and query["session"] == PROJECT
            records = _between(self.scores, "created_at", query["min_created_at"], query["max_created_at"])
            records = [each for each in records if query.get("source") in (None, each["feedback_source"]["type"])]
            return Reply(records[int(query["offset"]) :][:PAGE])
        start, end = query["min_start_time"], query["max_start_time"]
        assert (path, query["project_ids"]) == ("/api/v2/runs/query", [PROJECT])
        assert query["page_size"] <= 1000 and (_time(end) - _time(start)).days < 401
        items, cursor = _page(_between(self.spans, "start_time", start, end), query)
        selected = [{key: value for key, value in run.items() if key.upper() in query["selects"]} for run in items]
        return Reply({"items": selected, "next_cursor": cursor})
