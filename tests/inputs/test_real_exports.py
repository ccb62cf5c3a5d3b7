"""Exports that the real tools made from invented content, against what was put into them."""

from collections import Counter

import pytest

from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.support import public_data

CUTOFFS = 'helpfulness.below = 0.5, toxicity.above = 0.5, coherence.equals = "bad", user_feedback.below = 0.5'


def load(intake, tool, settings=None, read_as=None, **inputs):
    for name, files in inputs.items():
        for file in files.split():
            intake.write(f"{name}/{file}", (public_data("exports") / tool / file).read_bytes())
    sections = (f'[inputs.{name}]\nformat = "{read_as or tool}"\n{(settings or {}).get(name, "")}\n' for name in inputs)
    intake.configure("".join(sections))
    return intake.load()


def by_file(intake, name, columns):
    rows = f"select parse_filename(source_file), {columns} from raw.{name} group by 1"
    return {file: tuple(counts) for file, *counts in intake.last["connection"].execute(rows).fetchall()}


def test_phoenix_spans(new_intake):
    frames = [f"{rows}_df.{suffix}" for rows in ("spans", "roots") for suffix in ("csv", "json", "jsonl", "parquet")]
    files = [*frames, "get_spans_all.json", "rest_spans_all.json"]
    counts = "count(distinct conversation_id), count(*), count(distinct conversation_id) filter (intent = 'refund')"
    intake = load(new_intake(), "phoenix", messages=" ".join(files), conversations="rest_sessions.json")
    assert by_file(intake, "messages", counts) == dict.fromkeys(files, (40, 240, 20))
    assert intake.rows("conversations", "count(*)") == [40]
    intake = load(new_intake(), "phoenix", read_as="opentelemetry", messages="rest_otlpv1.json ui_otlp.json")
    assert by_file(intake, "messages", "count(*)") == {"rest_otlpv1.json": (240,), "ui_otlp.json": (60,)}


def test_phoenix_annotations(intake):
    notes = "rest_span_ann.json rest_trace_ann.json rest_session_ann.json"
    settings = {"flags": f"cutoffs = {{ {CUTOFFS} }}"}
    load(intake, "phoenix", settings, conversations="rest_spans_all.json", flags=notes, audit=notes)
    flags = Counter(surface for _, surface in intake.rows("flags", "distinct conversation_id, surface"))
    assert flags == {"helpfulness": 10, "toxicity": 3, "coherence": 2, "user_feedback": 5}
    assert Counter(intake.rows("audit", "verdict")) == {"pass": 15, "fail": 5}


@pytest.mark.parametrize("file", ["ann_df.csv", "joined_df.csv", "joined_df.jsonl"])
def test_phoenix_annotations_as_a_dataframe(intake, file):
    load(intake, "phoenix", {"audit": "mode_columns = []"}, conversations="spans_df.parquet", audit=file)
    assert Counter(intake.rows("audit", "verdict")) == {"pass": 15, "fail": 5}


def test_phoenix_with_two_modes_on_a_span_and_with_pages_missing(intake):
    load(intake, "phoenix", conversations="rest_spans_all.json", audit="rest_two_modes.json")
    assert intake.rows("audit", "modes") == [["rude", "wrong_refund"]] * 3
    page = (public_data("exports") / "phoenix" / "rest_spans_page1.json").read_bytes()
    assert "one page of a longer reply" in str(intake.refusal("conversations/page.json", page))


@pytest.mark.parametrize("convention", ["event", "old", "openinference", "span", "structured"])
def test_opentelemetry(intake, convention):
    spans, logs = f"{convention}_spans.jsonl", f"{convention}_logs.jsonl"
    load(intake, "opentelemetry", {"flags": "cutoffs.helpfulness.below = 0.5"}, messages=f"{spans} {logs}", flags=logs)
    assert intake.rows("messages", "count(distinct conversation_id), count(*)") == [(6, 24)]
    assert intake.rows("flags", "distinct conversation_id") == ["conv-0", "conv-1"]
    said = transcripts(intake.last["connection"], Workspace.open(intake.root), ["conv-0"])["conv-0"]
    assert said.splitlines()[::2] == ["user: question 0 of chat 0", "user: question 1 of chat 0"]
    assert said.splitlines()[1::2] == ["assistant: an answer"] * 2


def test_label_studio(intake):
    files = sorted(path.name for path in (public_data("exports") / "label_studio").iterdir())
    load(intake, "label_studio", audit=" ".join(files))
    ids = "count(distinct conversation_id) filter ({})"
    tests = ["verdict is not null", "verdict = 'fail'", "'wrong_refund' in modes", "'rude' in modes"]
    counts = ", ".join([*map(ids.format, tests), "len(list_distinct(flatten(list(modes))))"])
    assert by_file(intake, "audit", counts) == dict.fromkeys(files, (10, 4, 4, 1, 2))
