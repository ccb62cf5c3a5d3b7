"""Declared segments, as they are landed."""

import pandas as pd
import pytest

from failcost.errors import InputError
from failcost.history.remarks import remarks
from failcost.inputs.schemas import CONVERSATIONS
from failcost.inputs.segments import value_of
from tests.inputs.intake import jsonl

RELEASE = f"conversation_id, {value_of('segments', 'release')}"
DECLARED = 'segments = ["release"]'
NOON = "2026-06-01T12:00:00Z"


def log(values, **others):
    ids = [f"c{n}" for n in range(len(values))]
    return pd.DataFrame({"conversation_id": ids, "started_at": NOON, "release": values} | others)


def test_values_lose_only_case_and_spacing(intake):
    rows = intake.read("conversations.csv", log([" GPT-4o ", "a\nrelease=b", "NA", "", "null"]), RELEASE, DECLARED)
    assert [value for _, value in rows] == ["gpt-4o", "a release=b", "na", "", ""]


def test_a_header_or_a_path_can_be_named(intake):
    record = {"id": "a", "started_at": NOON, "App Channel": "Voice", "meta": {"build": 7}}
    settings = 'segments = ["App Channel", "release"]\ncolumns.release = "meta.build"'
    assert intake.read("conversations.jsonl", jsonl(record), "segments", settings) == ["\napp_channel=voice\nrelease=7"]


def test_a_file_that_lacks_the_column_is_not_blank(intake):
    intake.configure(f"[inputs.conversations]\n{DECLARED}")
    error = intake.refusal("conversations/old.csv", f"conversation_id,started_at,version\nold,{NOON},1\n")
    assert "no row of inputs/conversations/old.csv has 'release'. Other columns there are: version" in str(error)
    assert intake.read("conversations/new.csv", log(["2"]), RELEASE) == [("c0", "2"), ("old", None)]
    assert "No release in inputs/conversations/old.csv" in remarks(CONVERSATIONS, intake.last["catalog"])[0]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([f"user{n}" for n in range(1001)], "more than 1,000 values"),
        (["v1"] * 25_000 + [f"user{n}" for n in range(1001)], "more than 1,000 values"),
        ([f"where is parcel {n}" for n in range(12)], "free text"),
        (["v1", "I was told that my parcel would come today"], "row 3, column release: this holds a sentence"),
    ],
)
def test_too_many_values_and_free_text_are_refused_and_not_stored(intake, values, words):
    intake.configure(f"[inputs.conversations]\n{DECLARED}")
    assert words in str(intake.refusal("conversations.csv", log(values)))
    assert not list(intake.root.glob(".failcost/landed/conversations/*"))


def test_values_are_counted_across_a_months_files(intake):
    intake.read("conversations/1.csv", log([f"a{n}" for n in range(600)]), RELEASE, DECLARED)
    assert "1,000 values" in str(intake.refusal("conversations/2.csv", log([f"b{n}" for n in range(600)])))


@pytest.mark.parametrize("names", ['["week"]', '["Intent"]', '["a", "A"]', '["text"]', '["user_id"]', '["?"]'])
def test_names_that_cannot_be_segments(intake, names):
    intake.configure(f"[inputs.messages]\nsegments = {names}")
    with pytest.raises(InputError, match=r"inputs\.messages\.segments"):
        intake.load()


def test_a_list_of_messages_takes_segments_from_its_row_or_its_items(intake):
    turns = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello", "model": "m1"}]
    record = {"id": "a", "timestamp": NOON, "release": "7", "messages": turns}
    settings = 'segments = ["release", "model"]\ncolumns.model = "messages.model"'
    rows = intake.read("messages.jsonl", jsonl(record), "segments", settings)
    assert rows == ["\nmodel=\nrelease=7", "\nmodel=m1\nrelease=7"]


def otlp(release):
    pairs = {"session.id": "a", "input.value": "hi there"}
    span = {"traceId": "t", "spanId": "s", "startTimeUnixNano": "1780315200000000000"}
    span["attributes"] = [{"key": key, "value": {"stringValue": value}} for key, value in pairs.items()]
    resource = {"attributes": [{"key": "release", "value": {"stringValue": release}}]}
    return [{"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}]


LANGFUSE = {"traceId": "t", "sessionId": "a", "startTime": NOON, "input": "hi there"}
EXPORTS = {
    "langfuse": [
        LANGFUSE | {"id": "root", "parentObservationId": None, "metadata": {"release": ""}},
        LANGFUSE | {"id": "child", "parentObservationId": "root", "metadata": {"release": "V7"}},
    ],
    "langsmith": [
        {"id": "t", "start_time": NOON, "inputs": "hi", "extra": {"metadata": {"thread_id": "a", "release": "v7"}}}
    ],
    "phoenix": [
        {
            "context": {"trace_id": "t"},
            "start_time": NOON,
            "attributes": {"session.id": "a", "input.value": "hi", "metadata.release": "v7"},
        }
    ],
    "braintrust": [{"id": "t", "created": NOON, "input": "hi", "metadata": {"thread_id": "a", "release": "v7"}}],
    "opentelemetry": otlp("v7"),
}


@pytest.mark.parametrize("name", ["conversations", "messages"])
@pytest.mark.parametrize("tool", EXPORTS)
def test_tracing_exports_keep_their_metadata(intake, tool, name):
    rows = intake.read(f"{name}.jsonl", jsonl(*EXPORTS[tool]), RELEASE, f'format = "{tool}"\n{DECLARED}')
    assert set(rows) == {("a", "v7")}


def test_a_key_that_starts_late_in_a_long_file_is_found(intake):
    records = [{"id": f"c{n}", "started_at": NOON} for n in range(21_000)]
    rows = intake.read("conversations.jsonl", jsonl(*records, records[0] | {"release": "v2"}), RELEASE, DECLARED)
    assert ("c0", "v2") in rows


def test_an_unquoted_comma_cannot_move_words_into_a_segment(intake):
    intake.configure(f"[inputs.messages]\n{DECLARED}")
    text = f"conversation_id,sent_at,role,text,release\na,{NOON},user,hi,v1\na,{NOON},user,I am Jo,my pin is 1,\n"
    assert "more cells than headers" in str(intake.refusal("messages.csv", text))
