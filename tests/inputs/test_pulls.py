"""Pulls from mocks of Langfuse and LangSmith."""

import pytest

from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.inputs.servers import Reply, serving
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


def test_a_label_that_is_corrected_months_later_is_seen(intake, server):
    tool, (first, second) = server.answer, server.traces
    tool.score(second, "verdict", "pass", "2026-11-20T12:00:00", by_person=True)
    intake.load()
    tool.score(first, "verdict", "pass", "2026-06-01T12:00:00", by_person=True)
    assert landed(intake.load())[2] == [("c1", "pass"), ("c2", "pass")]


def test_phoenix_is_asked_for_the_scores_of_old_spans(intake):
    spans = [("old", "2026-01-05T10:00:00Z"), ("new", "2026-06-20T10:00:00Z")]
    scored = {"new"}

    def phoenix(request):
        found = []
        if request.path.endswith("/spans"):
            found = [
                {"context": {"span_id": name, "trace_id": name}, "start_time": at, "attributes": {"session.id": name}}
                for name, at in spans
                if at >= request.query["start_time"]
            ]
        elif request.path.endswith("/session_annotations"):
            score = {"name": "helpful", "annotator_kind": "LLM", "result": {"score": 0.1}, "created_at": spans[1][1]}
            asked = {"new", request.query["session_ids"]}  # of several values, the mock keeps the last
            found = [score | {"session_id": name} for name in scored & asked]
        return Reply({"data": found})

    with serving(phoenix) as server:
        pulled = f'format = "phoenix"\nserver = "{server.address}"\nproject = "store"\nsince = 2026-01-01'
        intake.configure(f"[inputs.flags]\n{pulled}\ncutoffs.helpful.below = 0.5")
        intake.write("conversations.csv", "id,started_at\n" + "".join(f"{name},{at}\n" for name, at in spans))
        intake.load()
        scored.add("old")
        assert intake.load().rows("flags", "conversation_id") == ["new", "old"]


def test_langfuse_is_asked_for_the_model_when_it_is_a_segment(intake):
    tool = Langfuse()
    root = tool.turn("c1", "2026-06-01T10:00:00", ASKED)
    tool.spans.append(tool.spans[0] | {"id": "reply", "traceId": root, "type": "GENERATION", "model": "Small-1"})
    with serving(tool) as server:
        pulled = f'{tool.settings}\nserver = "{server.address}"\nsince = 2026-06-01'
        intake.configure(f'[inputs.conversations]\n{pulled}\nsegments = ["model"]')
        assert intake.load().rows("conversations", "segments") == ["\nmodel=small-1"]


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
