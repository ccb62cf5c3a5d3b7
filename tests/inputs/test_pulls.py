"""Pulls from mocks of Langfuse and LangSmith."""

import pytest

from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.inputs.servers import serving
from tests.inputs.tracing_tools import Langfuse, LangSmith

ASKED = "where is my parcel"


def configure(intake, server, more=""):
    pulled = f'{server.answer.settings}\nserver = "{server.address}"\nsince = 2025-06-01\n'
    extras = {"messages": more, "flags": "cutoffs.helpful.below = 0.5", "audit": ""}
    intake.configure("".join(f"[inputs.{name}]\n{pulled}{extra}\n" for name, extra in extras.items()))


@pytest.fixture(params=[Langfuse, LangSmith])
def server(request, intake):
    tool = request.param()
    tool.turn("too early", "2025-05-01T10:00:00", ASKED)
    first, second = tool.turn("c1", "2026-06-01T10:00:00", ASKED), tool.turn("c2", "2026-06-20T10:00:00", "hello")
    tool.turn("c1", "2026-06-01T10:01:00", ASKED)
    for trace, at, helpful, verdict in ((first, "01", 0.1, "fail"), (second, "20", 0.2, "pass")):
        tool.score(trace, "helpful", helpful, f"2026-06-{at}T11:00:00")
        tool.score(trace, "verdict", verdict, f"2026-06-{at}T12:00:00", by_person=True)
    with serving(tool) as server:
        server.traces = first, second
        configure(intake, server)
        yield server


def landed(intake):
    return (
        intake.rows("messages", "distinct conversation_id"),
        intake.rows("flags", "conversation_id"),
        intake.rows("audit", "conversation_id, verdict"),
    )


def test_a_later_pull_fetches_only_what_is_new_and_loses_nothing(intake, server):
    server.refusals = [429, 429, 503]
    assert landed(intake.load()) == (["c1", "c2"], ["c1", "c2"], [("c1", "fail"), ("c2", "pass")])
    assert intake.rows("messages", "count(*), count(surface)") == [(12, 1)]

    tool, (first, second) = server.answer, server.traces
    tool.turn("late", "2026-06-19T10:00:00", "hello")
    tool.turn("c3", "2026-07-02T10:00:00", "hello")
    tool.score(second, "helpful", 0.9, "2026-06-20T11:00:00")
    tool.score(first, "verdict", "pass", "2026-07-03T12:00:00", by_person=True)
    server.received.clear()
    assert landed(intake.load()) == (["c1", "c2", "c3", "late"], ["c1"], [("c1", "pass"), ("c2", "pass")])
    starts = {r.query.get("fromStartTime") or r.query.get("min_start_time") for r in server.received} - {None}
    assert min(starts) == "2026-06-17T04:00:00Z"


def test_a_retry_stays_one_when_the_turn_before_it_is_no_longer_new(intake, server):
    server.answer.turn("c3", "2026-06-17T09:59:00", ASKED)
    server.answer.turn("c3", "2026-06-17T10:01:00", ASKED)
    assert intake.load().load().rows("messages", "count(*), count(surface)") == [(20, 2)]


def test_a_pull_that_fails_midway_changes_nothing(intake, server):
    catalog = intake.load().root / ".failcost" / "catalog.json"
    before = catalog.read_bytes()
    server.answer.turn("c3", "2026-07-02T10:00:00", "hello")
    server.answer.fails_after_first_page = True
    assert ("500" in str(intake.refusal()), catalog.read_bytes()) == (True, before)


def test_new_settings_apply_to_what_was_pulled_before(intake, server):
    intake.load()
    configure(intake, server, f'drop."{server.answer.chat_column}" = "c2"')
    assert intake.load(missing_rows="withdraw").rows("messages", "distinct conversation_id") == ["c1"]


def test_transcripts_are_fetched_for_the_drawn_conversations_alone(intake, server):
    intake.load()
    assert not [file for file in intake.root.rglob("*.*") if file.is_file() and b"parcel" in file.read_bytes()]
    server.received.clear()
    (said,) = transcripts(intake.last["connection"], Workspace.open(intake.root), ["c2"]).values()
    lines = said.splitlines()
    assert (lines[0], lines[3]) == ("user: hello", "assistant: One moment")
    assert (lines[1].replace(" ", ""), "shipped" in lines[2]) == ('tool_call:find({"order":7})', True)
    assert {r.query.get("fromStartTime") or r.query.get("min_start_time") for r in server.received} <= {
        None,
        "2026-06-20T09:59:59Z",
    }


def test_a_wrong_or_missing_key_is_named_and_not_shown(intake, server, monkeypatch):
    for name in ("LANGFUSE_SECRET_KEY", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, "wr0ng")
    error = intake.refusal()
    assert ("401 Unauthorized. Check its key" in str(error), "wr0ng" in str(error)) == (True, False)
    for name in ("LANGFUSE_SECRET_KEY", "LANGSMITH_API_KEY"):
        monkeypatch.delenv(name)
    assert "_KEY is not set" in str(intake.refusal())
