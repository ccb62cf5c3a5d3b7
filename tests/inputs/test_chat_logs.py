"""The shapes that chat logs have, and conversations that lie in several files."""

import pandas as pd
import pytest

from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.inputs.intake import jsonl, offers

ASKED, AT = "where is my parcel", "2026-06-01T10:00:00Z"
USER, CALL = {"role": "user", "content": ASKED}, {"name": "find", "arguments": '{"order": 7}'}
ANSWER = {"role": "assistant", "content": "It has shipped"}
OPENAI = [
    USER,
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function", "function": CALL}]},
    {"role": "tool", "tool_call_id": "1", "content": "shipped"},
    ANSWER,
    USER,
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": ASKED}, {"type": "image", "source": {"data": "AAAA"}}]},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "find", "input": {"order": 7}}]},
    {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "shipped"}]}]},
    ANSWER,
    USER,
]
RESPONSES = [
    USER,
    {"type": "function_call", **CALL},
    {"type": "function_call_output", "output": "shipped"},
    ANSWER,
    USER,
]
SHAREGPT = [
    {"from": who, "value": said}
    for who, said in [
        *[("human", ASKED), ("function_call", 'find({"order": 7})'), ("observation", "shipped")],
        *[("gpt", "It has shipped"), ("human", ASKED)],
    ]
]
TRANSCRIPT = (
    f'user: {ASKED}\ntool_call: find({{"order": 7}})\ntool_result: shipped\nassistant: It has shipped\nuser: {ASKED}'
)


def timed(messages):
    return [message | {"timestamp": 1780308000 + i} for i, message in enumerate(messages)]


def said(intake, *ids):
    return transcripts(intake.load().last["connection"], Workspace.open(intake.root), ids)


def marks(intake):
    return [row for row in intake.load().rows("messages", "conversation_id, surface") if row[1]]


def test_every_shape_gives_the_same_turns(intake):
    logs = {
        "openai.jsonl": jsonl({"id": "openai", "timestamp": AT, "messages": OPENAI, "tools": [{"type": "function"}]}),
        "timed.jsonl": jsonl({"conversation_id": "timed", "history": timed(OPENAI)}),
        "anthropic.json": jsonl({"session_id": "anthropic", "created_at": AT, "request": {"messages": ANTHROPIC}}),
        "responses.jsonl": jsonl({"id": "responses", "started_at": AT, "input": RESPONSES}),
        "sharegpt.jsonl": jsonl({"id": "sharegpt", "time": AT, "conversations": SHAREGPT}),
        "pandas.csv": pd.DataFrame([{"chat_id": "pandas", "timestamp": AT, "messages": OPENAI}]),
        "rows.jsonl": jsonl(*(message | {"conversation_id": "rows"} for message in timed(OPENAI))),
        "parts.jsonl": jsonl(*(message | {"conversation_id": "parts"} for message in timed(ANTHROPIC))),
        "requests.jsonl": jsonl(
            *({"id": "requests", "timestamp": 1780308000 + n, "messages": OPENAI[:n]} for n in (1, 3, 5))
        ),
    }
    for name, content in logs.items():
        intake.write(f"messages/{name}", content)
    ids = sorted(name.split(".")[0] for name in logs)
    assert said(intake, *ids) == dict.fromkeys(ids, TRANSCRIPT)
    assert marks(intake) == [(name, "retry") for name in ids]


@pytest.mark.parametrize("window", [3, 5, 99])
def test_a_log_of_requests_may_hold_only_the_last_turns(intake, window):
    asked = ["my parcel is late", "change the address", "opening hours please", "opening hours please", "thanks a lot"]
    turns = [each for said in asked for each in ({"role": "user", "content": said}, ANSWER)]
    rows = [
        {"chat_id": "c1", "timestamp": f"2026-06-01T10:0{n}:00Z", "messages": turns[: 2 * n + 1][-window:]}
        for n in range(5)
    ]
    intake.write("messages.jsonl", jsonl(*reversed(rows)))
    if window == 3:  # no row repeats an answer
        intake.answer(intake.refusal(), "Rows repeat")
    assert intake.load().rows("messages", "count(*), list(minute(sent_at)) filter (surface is not null)") == [(9, [3])]


def test_rasa(intake):
    events = [
        *[{"event": "action", "name": "action_listen"}, {"event": "user", "text": ASKED, "parse_data": {}}],
        *[{"event": "slot", "name": "order", "value": 7}, {"event": "action", "name": "action_find"}],
        *[{"event": "action", "name": "utter_shipped"}, {"event": "bot", "text": "It has shipped", "data": {}}],
    ]
    intake.write("messages.jsonl", jsonl({"sender_id": "c1", "events": timed(events)}))
    assert said(intake, "c1") == {"c1": f"user: {ASKED}\ntool_call: action_find()\nassistant: It has shipped"}


def test_a_messages_own_keys_and_roles(intake):
    turns = [{"who": who, "words": ASKED, "at": f"2026-06-01 10:0{i}"} for i, who in enumerate(["in", "out", "in"])]
    intake.configure('[inputs.messages]\ncolumns = { role = "log.who", text = "log.words", sent_at = "log.at" }')
    error = intake.refusal("messages.jsonl", jsonl({"id": "c1", "log": turns}))
    assert offers(error) == [["'in' is the user: 2 turns", "'out' is the user: 1 turn"]]
    assert marks(intake.answer(error, "'in'")) == [("c1", "retry")]


def test_a_list_with_no_time_and_a_list_as_an_id_are_refused(new_intake):
    error = new_intake().refusal("messages.jsonl", jsonl({"id": "c1", "messages": OPENAI}))
    assert "column sent_at: the column is missing" in str(error)
    rows = [{"hash": name, "timestamp": AT, "conversation": OPENAI} for name in ("h1", "h2")]
    error = new_intake().refusal("conversations.jsonl", jsonl(*rows))
    assert (offers(error), ASKED in str(error)) == ([["It is 'hash': 2 conversations"]], False)


def day(*turns):
    return "conversation_id,sent_at,role,text\n" + "".join(
        f"{chat},2026-06-{at},user,{text}\n" for chat, at, text in turns
    )


FIRST = day(("c1", "01 23:59", ASKED), ("c2", "01 23:59", "hello there"))
SECOND = day(("c1", "02 00:01", ASKED), ("c2", "02 00:01", ASKED), ("c3", "02 09:00", ASKED))


@pytest.mark.parametrize("arrivals", [["ab"], ["a", "b"], ["b", "a"]], ids=str)
def test_a_turn_is_a_retry_whichever_file_has_the_one_before(intake, arrivals):
    for names in arrivals:
        for name in names:
            intake.write(f"messages/{name}.csv", {"a": FIRST, "b": SECOND}[name])
        intake.load()
    assert (marks(intake), intake.rows("messages", "count(*)")) == ([("c1", "retry")], [5])
    assert said(intake, "c2") == {"c2": f"user: hello there\nuser: {ASKED}"}


def test_a_turn_that_two_exports_share_is_no_retry(intake):
    intake.write("messages/a.csv", day(("c1", "01 10:00:00", "hello there"), ("c1", "01 10:01:00", ASKED)))
    intake.write("messages/b.csv", day(("c1", "01 10:01:00.4", ASKED), ("c1", "01 10:02:00", "thank you")))
    assert marks(intake) == []
