"""Each tool's export, in fixtures written from its documentation."""

import csv
import io
import json
from datetime import datetime

import pandas as pd
import pytest

from tests.inputs.intake import jsonl, offers

START = datetime(2026, 6, 30, 23, 30)
NANOS = "1782862200000000000"
FLAGS, LABELS = "conversation_id, surface", "conversation_id, verdict, modes, reviewer"


def quoted_csv(*records, encode=lambda value: value if isinstance(value, str) else json.dumps(value)):
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(records[0])
    writer.writerows(["" if value is None else encode(value) for value in record.values()] for record in records)
    return text.getvalue()


def parquet(*records):
    file = io.BytesIO()
    pd.DataFrame(records).to_parquet(file)
    return file.getvalue()


def use(intake, name, *inputs, flags="", labels=""):
    """Exports are in UTC whatever the workspace's zone."""
    extra = {"flags": flags, "audit": labels}
    sections = (f'[inputs.{each}]\nformat = "{name}"\n{extra.get(each, "")}' for each in inputs)
    intake.configure('time_zone = "Asia/Tokyo"\n' + "\n".join(sections))
    intake.write("modes.csv", "mode\ndead_end\nrude\n")


def trace(number, session, asked, answer="Hello"):
    return {
        "id": f"t{number}",
        "timestamp": f"2026-06-30T23:3{number}:00.000Z",
        "sessionId": session,
        "bookmarked": False,
        "input": asked,
        "output": answer,
    }


HISTORY = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
TRACES = [
    trace(0, "s1", {"messages": HISTORY[:1]}),
    trace(1, "s1", [*HISTORY, {"role": "user", "content": [{"type": "text", "text": "Where is it?"}]}], None),
    trace(2, "s1", None),
    trace(3, "noise", {"args": [], "kwargs": {}}),
    trace(4, "noise", [{"role": "system", "content": "Summarise"}]),
    trace(5, None, "A batch job"),
]


def score(trace_id, name, kind, value, source="ANNOTATION", **more):
    return {
        "id": f"{trace_id}{name}",
        "traceId": trace_id,
        "sessionId": None,
        "datasetRunId": None,
        "timestamp": "2026-07-02T10:00:00.000Z",
        "source": source,
        "name": name,
        "dataType": kind,
        "value": 0 if isinstance(value, str) else value,
        "stringValue": value if isinstance(value, str) else None,
        "authorUserName": "ann",
    } | more


SCORES = [
    score("t0", "pass_fail_assessment", "CATEGORICAL", "Fail"),
    score("t0", "Dead End", "BOOLEAN", 1),
    score("t0", "rude", "BOOLEAN", 0),
    score("t0", "open_coding", "TEXT", "It stopped"),
    score("t1", "pass_fail_assessment", "CATEGORICAL", "Pass"),
    score("t2", "helpful", "NUMERIC", 0.2, "EVAL"),
    score("t3", "helpful", "NUMERIC", 0.9, "EVAL"),
    score("t4", "helpful", "NUMERIC", 0.1, "EVAL", datasetRunId="run"),
    score("t3", "latency", "NUMERIC", 0.1, "API"),
]


def as_blob(records):
    def respelt(key, value):
        name = "".join(f"_{c.lower()}" if c.isupper() else c for c in key)
        return name, value.replace("T", " ").replace("Z", "000") if key == "timestamp" else value

    return jsonl(*(dict(respelt(*pair) for pair in record.items()) for record in records))


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("csv", lambda records: quoted_csv(*records)),
        ("csv", lambda records: quoted_csv(*records, encode=json.dumps)),
        ("json", json.dumps),
        ("jsonl", as_blob),
    ],
    ids=["ui", "every cell json-quoted", "ui json", "blob"],
)
def test_langfuse(intake, suffix, write):
    use(intake, "langfuse", "conversations", "flags", "audit", flags="cutoffs.helpful.below = 0.5")
    for name, records in (("conversations", TRACES), ("flags", SCORES), ("audit", SCORES)):
        intake.write(f"{name}.{suffix}", write(records))
    assert intake.load().rows("conversations", "conversation_id, min(started_at) over ()") == [("s1", START)] * 2
    assert list(intake.entries("conversations")[0].skipped.values()) == [3, 1]
    assert intake.rows("flags", FLAGS) == [("s1", "helpful")]
    assert intake.rows("audit", "conversation_id, verdict, modes") == [("s1", "fail", ["dead_end"])]


def test_langfuse_turns_become_messages(intake):
    use(intake, "langfuse", "messages")
    intake.write("messages.csv", quoted_csv(*TRACES, encode=json.dumps))
    assert intake.texts() == [("s1", "assistant", "Hello"), ("s1", "user", "Hi"), ("s1", "user", "Where is it?")]
    assert intake.load().rows("messages", "count(*)") == [3]


def test_langfuse_observations_and_sessions(intake):
    use(intake, "langfuse", "conversations")
    root = {"id": "o1", "trace_id": "t", "parent_observation_id": "", "start_time": "2026-06-30 23:30:00.000000"}
    child = root | {"id": "o2", "parent_observation_id": "o1", "start_time": "2026-06-30 23:31:00.000000"}
    intake.write(
        "conversations/a.parquet", parquet(root | {"session_id": "", "input": "Hi"}, child | {"session_id": "s1"})
    )
    intake.write(
        "conversations/b.csv", quoted_csv({"id": "s2", "countTraces": 2, "createdAt": '"2026-06-30T23:30:00Z"'})
    )
    assert intake.load().rows("conversations", "conversation_id, started_at") == [("s1", START), ("s2", START)]
    assert "no trace has sessionId" in str(intake.refusal("conversations/c.jsonl", jsonl(root)))


def test_scores_in_later_files_add_to_and_correct_earlier_ones(intake):
    use(intake, "langfuse", "conversations", "audit")
    intake.write("audit/1.jsonl", as_blob(SCORES[:2]))
    intake.write("audit/2.jsonl", as_blob(SCORES[2:]))
    assert intake.load().rows("audit", "conversation_id") == ["t0", "t1"]
    intake.write("conversations.json", json.dumps(TRACES))
    assert intake.load().rows("audit", LABELS) == [("s1", "fail", ["dead_end"], "ann")]

    later = {"timestamp": "2026-07-03T10:00:00.000Z"}
    intake.write(
        "audit/3.jsonl", as_blob([SCORES[0] | later | {"stringValue": "Pass"}, SCORES[1] | later | {"value": 0}])
    )
    (intake.root / "inputs/audit/1.jsonl").unlink()
    assert intake.load().rows("audit", LABELS) == [("s1", "pass", [], "ann")]


def phoenix_span(span, parent, **attributes):
    return {
        "name": "chat",
        "context": {"trace_id": "t1", "span_id": span},
        "span_kind": "CHAIN",
        "parent_id": parent,
        "start_time": "2026-06-30T23:30:00+00:00",
        "attributes": attributes,
    }


def test_phoenix(intake):
    use(intake, "phoenix", "conversations", "flags", "audit", flags="cutoffs.quality.at_most = 0.3")
    judged = {"name": "quality", "annotator_kind": "LLM", "label": "poor", "score": 0.3}
    spans = [
        phoenix_span(
            "a", None, **{"input.value": "Hi"}, **{f"trace.annotations.0.annotation.{k}": v for k, v in judged.items()}
        ),
        phoenix_span("b", "a", **{"session.id": "s1"}),
    ]
    frame = pd.json_normalize(spans).replace({"t1": "t2", "s1": "s2", "a": "c", "b": "d"})
    intake.write("conversations/ui.jsonl", jsonl(*spans))
    intake.write("conversations/frame.csv", frame.set_index("context.span_id", drop=False).to_csv())
    intake.write("flags.jsonl", jsonl(*spans))
    note = {"name": "verdict", "annotator_kind": "HUMAN", "result": {"label": "bad"}, "user_id": "ann", "span_id": "b"}
    intake.write("audit/page.json", json.dumps({"data": [note, note | {"annotator_kind": "LLM", "span_id": "d"}]}))
    intake.write("audit/frame.csv", "span_id,annotation_name,annotator_kind,result.label\nd,verdict,HUMAN,good\n")
    assert intake.load().rows("conversations", "conversation_id, started_at") == [("s1", START), ("s2", START)]
    assert intake.rows("flags", FLAGS) == [("s1", "quality")]
    assert intake.rows("audit", LABELS) == [("s1", "fail", [], "ann"), ("s2", "pass", [], None)]
    assert "exactly 1,000 rows" in str(intake.refusal("conversations/frame.csv", pd.concat([frame] * 500)))


def test_langsmith(intake):
    use(
        intake,
        "langsmith",
        "conversations",
        "flags",
        "audit",
        flags="cutoffs.correct.below = 1",
        labels='columns.verdict = "ok"\nverdicts = { true = "pass", false = "fail" }',
    )

    def run(name, thread, example=None):
        return {
            "id": name,
            "trace_id": name,
            "session_id": "the project",
            "run_type": "chain",
            "start_time": START,
            "inputs": '{"question": "Hi"}',
            "extra": {"metadata": {"thread_id": thread}},
            "reference_example_id": example,
            "feedback_stats": json.dumps({"correct": {"n": 2, "avg": 0.5 if name == "r1" else 1}}),
        }

    runs = parquet(run("r1", "s1"), run("r2", "s2"), run("r3", "s3", "an example"))
    intake.write("conversations/session_id=p/runs/year=2026/part.parquet", runs)
    intake.write("flags.parquet", runs)
    feedback = {
        "id": "f1",
        "run_id": "r2",
        "key": "ok",
        "score": False,
        "feedback_source": {"type": "app", "user_name": "ann"},
    }
    intake.write(
        "audit.jsonl", jsonl(feedback, feedback | {"id": "f2", "run_id": "r1", "feedback_source": {"type": "model"}})
    )
    assert intake.load().rows("conversations", "conversation_id, started_at") == [("s1", START), ("s2", START)]
    assert intake.rows("flags", FLAGS) == [("s1", "correct")]
    assert intake.rows("audit", LABELS) == [("s2", "fail", [], "ann")]


def test_opentelemetry(intake):
    use(
        intake,
        "opentelemetry",
        "conversations",
        "messages",
        "flags",
        flags='cutoffs.relevance.below = 3\nkeep."attributes.service.name" = "bot"',
    )

    def attributes(pairs):
        kinds = {str: "stringValue", float: "doubleValue"}
        return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in pairs.items()]

    def batch(kind, records, *items):
        resource = {"attributes": attributes({"service.name": "bot"})}
        return {f"resource{kind}": [{"resource": resource, f"scope{kind}": [{records: items}]}]}

    def evaluation(value, **more):
        pairs = {"gen_ai.evaluation.name": "relevance", "gen_ai.evaluation.score.value": value} | more
        return {"timeUnixNano": NANOS, "attributes": attributes(pairs)}

    event = "gen_ai.evaluation.result"
    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}])
    root = {
        "traceId": "AB01",
        "spanId": "01",
        "startTimeUnixNano": NANOS,
        "events": [evaluation(1.0) | {"name": event}],
    }
    child = {"traceId": "ab01", "spanId": "02", "parentSpanId": "01", "startTimeUnixNano": int(NANOS) + 10**9}
    child["attributes"] = attributes({"gen_ai.conversation.id": "s1", "gen_ai.input.messages": asked})
    other = {"traceId": "cd02", "spanId": "03", "startTimeUnixNano": NANOS}
    other["attributes"] = attributes({"session.id": "s2", "gen_ai.response.id": "resp-1"})
    logs = [
        evaluation(2.0, **{"gen_ai.response.id": "resp-1"}) | {"eventName": event},
        evaluation(0.0, **{"error.type": "timeout", "event.name": event}) | {"traceId": "ef03"},
        {"body": {"stringValue": "a plain log line"}},
    ]
    lines = jsonl(
        batch("Spans", "spans", root), batch("Spans", "spans", child, other), batch("Logs", "logRecords", *logs)
    )
    for name in ("conversations/otlp.json", "flags.json", "messages.json"):
        intake.write(name, lines)
    snake = (
        json.dumps(batch("Spans", "spans", other), indent=2)
        .replace("s2", "s3")
        .replace("cd02", "99")
        .replace("resp-1", "r")
    )
    for camel, name in {
        "resourceSpans": "resource_spans",
        "scopeSpans": "scope_spans",
        "startTimeUnixNano": "start_time_unix_nano",
        "stringValue": "string_value",
    }.items():
        snake = snake.replace(camel, name)
    intake.write("conversations/phoenix.json", snake)
    assert intake.load().rows("conversations", "conversation_id, started_at") == [
        (s, START) for s in ("s1", "s2", "s3")
    ]
    assert intake.rows("flags", FLAGS) == [("s1", "relevance"), ("s2", "relevance")]
    assert intake.texts() == [("s1", "user", "Hi")]


def test_zendesk(new_intake):
    def ticket(number, link, status="open", updated="2026-07-01T00:00:00Z"):
        fields = [{"id": 7, "value": "other"}, {"id": 360001, "value": link}]
        return {
            "id": number,
            "status": status,
            "updated_at": updated,
            "custom_fields": fields,
            "tags": [f"conv_{link}"] * bool(link),
        }

    tickets = [ticket(1, "c1"), ticket(2, "c2"), ticket(2, "c2", "deleted", "2026-07-02T00:00:00Z"), ticket(3, None)]
    page = json.dumps({"tickets": tickets, "end_of_stream": True})
    for link in ('link.field = "360001"', 'link.tag = "conv_"'):
        assert new_intake().read("handoffs.json", page, "conversation_id", f'format = "zendesk"\n{link}') == ["c1"]

    intake = new_intake()
    intake.write("conversations.csv", "conversation_id,started_at,user_id\nc1,2026-06-01T09:00:00Z,ann@example.com\n")
    header = "Summation column,Id,Requester,Requester email,Ticket type,Created at,Chat [txt]\n"
    export = header + "1,5,Ann,ann@example.com,-,2026-06-01 05:30,c9\n"
    intake.answer(intake.refusal("handoffs.csv", export), "It is")
    assert "Link it by a field" in str(intake.refusal())
    by_user = '[inputs.handoffs]\nformat = "zendesk"\nlink.user = "Requester email"\n'
    intake.configure(by_user)
    assert "Name that zone" in str(intake.refusal())
    intake.configure(by_user + 'time_zone = "America/New_York"')
    assert intake.load().rows("handoffs", "conversation_id") == ["c1"]
    intake.configure('[inputs.handoffs]\nformat = "zendesk"\nlink.field = "Chat"')
    assert intake.load().rows("handoffs", "conversation_id") == ["c9"]


def test_intercom(intake):
    def conversation(name, state, source="essentials_plan_setup"):
        return {
            "id": name,
            "created_at": int(NANOS[:10]),
            "ai_agent": {"resolution_state": state, "source_type": source},
            "custom_attributes": {"bot_id": f"own-{name}" if name == "1" else None},
            "tags": {"type": "tag.list", "tags": [{"id": "9", "name": f"conv_{name}"}] * (name == "2")},
        }

    states = [
        ("1", "escalated"),
        ("2", "routed_to_team"),
        ("3", "confirmed_resolution"),
        ("4", "escalated", "fin_preview"),
    ]
    page = json.dumps({"type": "conversation.list", "conversations": [conversation(*each) for each in states]})
    use(intake, "intercom", "conversations", "handoffs")
    intake.write("conversations/api.json", page)
    intake.write(
        "conversations/history.csv",
        "id,created_at,_fivetran_active\n5,2026-06-30 23:30:00,TRUE\n6,2026-06-30 23:30:00,false\n",
    )
    intake.write("handoffs.json", page)
    assert intake.load().rows("conversations", "conversation_id, started_at") == [(each, START) for each in "1235"]
    assert intake.rows("handoffs", "conversation_id") == ["1", "2"]
    for link, expected in (('link.field = "custom_attributes.bot_id"', "own-1"), ('link.tag = "conv_"', "2")):
        intake.configure(f'[inputs.conversations]\nformat = "intercom"\n[inputs.handoffs]\nformat = "intercom"\n{link}')
        assert intake.load().rows("handoffs", "conversation_id") == [expected]


def test_label_studio(intake):
    def annotation(by, verdict, *modes, **more):
        answers = {"verdict": {"choices": [verdict]}, "modes": {"choices": modes}, "why": {"text": ["because"]}}
        result = [{"from_name": name, "value": value} for name, value in answers.items()]
        return {"completed_by": by, "result": result, "updated_at": "2026-07-01T10:00:00.000001Z"} | more

    tasks = [
        {
            "id": 1,
            "data": {"conversation_id": "c1"},
            "annotations": [annotation({"email": "ann"}, "Fail", "Dead end", "rude"), annotation(7, "Pass")],
        },
        {
            "id": 2,
            "data": {"conversation_id": "c2"},
            "annotations": [annotation(7, "Pass", was_cancelled=True)],
            "predictions": [annotation(0, "Fail")],
        },
    ]
    row = {"annotation_id": 1, "annotator": "ann", "conversation_id": "c1", "id": 1, "lead_time": 3.5}
    flat = [
        row | {"modes": {"choices": ["Dead end", "rude"]}, "verdict": "Fail"},
        row | {"annotator": 7, "modes": None, "verdict": "Pass"},
    ]
    files = {"full.json": json.dumps(tasks), "min.json": json.dumps(flat), "table.csv": quoted_csv(*flat)}
    for name, content in files.items():
        intake.write(f"audit/{name}", content)
    expected = [("c1", "fail", ["dead_end", "rude"], "ann"), ("c1", "pass", [], "7")]
    assert intake.follow(intake.refusal()).rows("audit", LABELS) == sorted(expected * 3)


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"id": "r", "session_id": "project", "start_time": "2026-06-01", "dotted_order": "1"}, "langsmith"),
        (TRACES[0], "langfuse"),
    ],
)
def test_an_export_is_not_read_as_a_plain_log(intake, record, name):
    error = intake.refusal("conversations.jsonl", jsonl(record, record))
    assert [answer.settings for answer in error.ambiguities[0].answers] == [{"format": name}]


def test_traces_with_no_session_may_each_be_a_conversation(intake):
    use(intake, "langfuse", "conversations")
    error = intake.refusal("conversations.jsonl", jsonl(trace(0, None, "Hi"), trace(1, None, "Hi")))
    assert offers(error) == [["Each trace is a whole conversation, and its id is 'id': 2 conversations"]]
    assert intake.answer(error, "Each trace").load().rows("conversations", "conversation_id") == ["t0", "t1"]


def test_scores_with_no_cut_off_are_each_asked_about(intake):
    use(intake, "langfuse", "conversations", "flags")
    intake.write("conversations.jsonl", jsonl(*TRACES))
    error = intake.refusal("flags.jsonl", jsonl(*SCORES))
    assert intake.answer(error, "below 0.5: 1 of 2", "no surface").load().rows("flags", FLAGS) == [("s1", "helpful")]


def test_feedback_on_a_whole_langsmith_thread(intake):
    use(intake, "langsmith", "flags", flags="cutoffs.resolved.below = 0.5")
    feedback = {"id": "f", "run_id": None, "feedback_thread_id": "s1", "key": "resolved", "score": 0}
    assert intake.read("flags.jsonl", jsonl(feedback), FLAGS) == [("s1", "resolved")]


def test_intercom_counts_only_conversations_that_the_assistant_had(intake):
    use(intake, "intercom", "conversations", "handoffs")
    header = "Conversation ID,Conversation started at,Fin AI Agent involved,Fin AI Agent resolution state\n"
    report = header + "1,2026-06-01,true,Escalated\n2,2026-06-01,true,Assumed resolution\n3,2026-06-01,false,\n"
    intake.write("conversations.csv", report)
    assert intake.read("handoffs.csv", report, "conversation_id") == ["1"]
    assert intake.rows("conversations", "conversation_id") == ["1", "2"]


def test_intercom_asks_whether_a_procedure_hands_off(new_intake):
    report = "id,created_at,resolution_state\n1,2026-06-01,escalated\n2,2026-06-01,Procedure handoff\n3,2026-06-01,\n"
    intake = new_intake()
    use(intake, "intercom", "handoffs")
    assert offers(intake.refusal("handoffs.csv", report)) == [["They are: 2 handoffs", "They are not: 1 handoff"]]
    settings = 'format = "intercom"\nhandoff_states = ["escalated", "procedure_handoff"]'
    assert new_intake().read("handoffs.csv", report, "conversation_id", settings) == ["1", "2"]


@pytest.mark.parametrize(("suffix", "write"), [("json", json.dumps), ("csv", lambda rows: quoted_csv(*rows))])
def test_braintrust(intake, suffix, write):
    def span(name, root, kind, scores=None, **more):
        ids = {"id": name, "span_id": name, "root_span_id": root, "span_parents": [root] if name != root else None}
        own = {"created": "2026-06-30T23:30:00Z", "span_attributes": {"type": kind, "name": kind}, "scores": scores}
        return ids | own | {"_xact_id": "9", "metadata": {}, "input": "Hi", "output": "Hello"} | more

    first = span("a", "a", "task", {"ok": 1}, metadata={"session_id": "s1"})
    spans = [
        first,
        first | {"_xact_id": "10", "scores": {"ok": 0}},
        span("b", "a", "score", {"Factuality": 0.2, "ok": 1}, input="Grade this"),
        span("c", "a", "tool", input="7", output="shipped"),
    ]
    labels = 'columns.verdict = "ok"\nverdicts = { 1 = "pass", 0 = "fail" }'
    use(intake, "braintrust", "messages", "flags", "audit", flags="cutoffs.factuality.below = 0.5", labels=labels)
    for name in ("messages", "flags", "audit"):
        intake.write(f"{name}.{suffix}", write(spans))
    assert [text for *_, text in intake.texts()] == ["Hello", "tool(7)", "shipped", "Hi"]
    assert intake.load().rows("flags", FLAGS) == [("s1", "factuality")]
    assert intake.rows("audit", "conversation_id, verdict") == [("s1", "fail")]
