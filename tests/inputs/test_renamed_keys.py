"""Keys that change their name, or first appear, partway through a file."""

import json

import pandas as pd
import pytest

from tests.inputs.intake import jsonl, offers

USUAL = {"conversation_id": "c{}", "started_at": "2026-06-0{}T10:00:00Z", "intent": "topic_{}"}
TRUTH = [(f"c{n}", n, f"topic_{n}") for n in range(1, 6)]
READ = "conversation_id, day(started_at), intent"


def rows(key, names):
    """Each row has the key under the names given for it."""
    return [
        {name: value.format(n) for usual, value in USUAL.items() for name in (own if usual == key else [usual])}
        for n, own in enumerate(names, 1)
    ]


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("conversation_id", "conversation_id", "session_id"),
        ("conversation_id", "conversation_id", "ref"),
        ("conversation_id", "chat_id", "session_id"),
        ("started_at", "started_at", "opened"),
        ("intent", "intent", "category"),
    ],
)
def test_whichever_key_is_filled_is_offered(intake, key, old, new):
    error = intake.refusal("conversations/a.jsonl", jsonl(*rows(key, [[old], [old], [old, new], [new], [new]])))
    assert (
        f"It is '{old}' or '{new}', whichever is filled: 5 of 5 rows have one, and 3 without '{new}'"
        in offers(error)[0]
    )
    assert intake.answer(error, "whichever").load().rows("conversations", READ) == TRUTH
    intake.write("conversations/b.jsonl", jsonl(rows(key, [[new]] * 6)[-1]))
    assert intake.load().rows("conversations", READ) == [*TRUTH, ("c6", 6, "topic_6")]


def test_keys_that_disagree_are_not_offered(intake):
    log = rows("conversation_id", [["conversation_id"]] * 2 + [["session_id"]] * 3)
    log[0]["session_id"] = "other"
    assert offers(intake.refusal("conversations.jsonl", jsonl(*log))) == [["Leave such rows out: 2 of 5 rows stay"]]


def test_a_sheet_may_have_an_intent_under_two_headers(intake):
    error = intake.refusal("conversations.csv", pd.DataFrame(rows("intent", [["intent"]] * 2 + [["topic"]] * 3)))
    assert intake.answer(error, "whichever").load().rows("conversations", READ) == TRUTH


def test_an_intent_may_stay_blank(intake):
    error = intake.refusal("conversations.jsonl", jsonl(*rows("intent", [["intent"], ["queue"]])))
    assert intake.answer(error, "alone").load().rows("conversations", "intent") == ["topic_1", None]


AT = "2026-06-01T10:00:00Z"
SAVED = {"jsonl": lambda log: jsonl(*log), "json": json.dumps, "csv": pd.DataFrame}


@pytest.mark.parametrize("ending", SAVED)
def test_a_session_that_comes_late_is_asked_about(intake, ending):
    log = [{"id": f"r{n}", "timestamp": AT, "metadata": {"app": "web"} if n % 2 else "none"} for n in range(3000)]
    log += [{"id": f"s{n}", "timestamp": AT, "metadata": {"session_id": f"c{n % 2}"}} for n in range(4)]
    error = intake.refusal(f"conversations.{ending}", SAVED[ending](log))
    assert offers(error)[0] == ["It is 'id': 3,004 conversations", "It is 'metadata.session_id': 2 conversations"]


@pytest.mark.parametrize("ending", SAVED)
def test_a_list_of_parts_that_comes_late_is_read(intake, ending):
    log = [{"chat_id": f"c{n}", "timestamp": AT, "role": "user", "content": "hello"} for n in range(3000)]
    log.append(log[0] | {"chat_id": "late", "content": [{"type": "tool_result", "content": "shipped"}]})
    intake.write(f"messages.{ending}", SAVED[ending](log))
    assert intake.texts()[-1] == ("late", "tool_result", "shipped")


@pytest.mark.parametrize("ending", SAVED)
def test_a_list_of_messages_that_comes_late_is_read(intake, ending):
    log = [{"chat_id": f"c{n}", "timestamp": AT, "request": {"messages": []}} for n in range(3000)]
    log.append(log[0] | {"chat_id": "late", "request": {"messages": [{"role": "user", "content": "hello"}]}})
    intake.write(f"messages.{ending}", SAVED[ending](log))
    assert intake.texts() == [("late", "user", "hello")]


def test_a_list_of_messages_may_be_text_inside_an_object(intake):
    request = {"messages": json.dumps([{"role": "user", "content": "hello"}])}
    intake.write("messages.jsonl", jsonl({"chat_id": "c1", "timestamp": AT, "request": request}))
    assert intake.texts() == [("c1", "user", "hello")]


def renamed(old, new, values, **rest):
    return [{"chat_id": f"c{n}", **rest, (old if n < 2 else new): value} for n, value in enumerate(values)]


TICKS = [True, False, True, False]
CUTOFF = "cutoffs.help.below = 0.5"


@pytest.mark.parametrize(
    ("file", "old", "new", "values", "settings"),
    [
        ("flags.jsonl", "flagged", "is_flagged", TICKS, ""),
        ("flags.csv", "flagged", "is_flagged", TICKS, ""),
        ("flags.jsonl", "bad", "wrong", TICKS, 'columns.flagged = "bad"'),
        ("flags.jsonl", "score", "grade", [0.1, 0.9, 0.2, 0.8], CUTOFF),
        ("flags.csv", "score", "judge_score", [0.1, 0.9, 0.2, 0.8], CUTOFF),
        ("handoffs.jsonl", "escalated", "handed_to_agent", TICKS, ""),
    ],
)
def test_a_renamed_verdict_is_read(intake, file, old, new, values, settings):
    name, ending = file.split(".")
    intake.configure(f"[inputs.{name}]\n{settings}")
    error = intake.refusal(file, SAVED[ending](renamed(old, new, values, surface="help")))
    verdict = "flagged" if name == "flags" else "handed_off"
    found = intake.answer(error, "whichever").load().rows(name, f"conversation_id, {verdict}")
    assert found == [(f"c{n}", tick) for n, tick in enumerate(TICKS)]


@pytest.mark.parametrize(
    ("name", "old", "new"), [("flags", "surface", "detector"), ("handoffs", "ticket_id", "case_ref")]
)
def test_a_renamed_name_is_read(intake, name, old, new):
    error = intake.refusal(f"{name}.jsonl", jsonl(*renamed(old, new, ["a", "b", "c", "d"])))
    assert intake.answer(error, "whichever").load().rows(name, old) == ["a", "b", "c", "d"]


def test_a_renamed_text_is_read_beside_tool_calls(intake):
    log = renamed("text", "message", ["a", "b", "c"], timestamp=AT, role="user")
    log.append({"chat_id": "c3", "timestamp": AT, "role": "assistant", "tool_calls": [{"name": "find"}]})
    intake.answer(intake.refusal("messages.jsonl", jsonl(*log)), "whichever")
    assert [text for *_, text in intake.texts()] == ["a", "b", "c", "find()"]


@pytest.mark.parametrize("other", [{"error": "timed out"}, {"widget": {"kind": "map"}}, {"seconds": 30}])
def test_what_stands_in_for_a_text_is_not_asked_about(intake, other):
    row = {"chat_id": "c1", "timestamp": AT}
    intake.write("messages.jsonl", jsonl(row | {"role": "user", "text": "hello"}, row | {"role": "bot"} | other))
    assert [text for *_, text in intake.texts() if text] == ["hello"]
