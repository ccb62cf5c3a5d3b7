import gzip
import json
import re
import shutil

import pytest

from failcost.errors import FailcostError
from failcost.inputs.files import stray_files
from failcost.inputs.templates import write_templates
from failcost.orchestration.registry import INPUTS
from failcost.workspace.folder import Workspace

LOG = "conversation_id,started_at\n{},2026-06-01\n"


def test_names_that_differ_only_in_spelling_are_read(intake):
    names = ["Conversations.CSV", "conversation.csv", "conversations (1).csv", "Conversation/2026/06/a.csv"]
    for i, name in enumerate(
        [*names, "conversations/.hidden.csv", "conversations/~$a.xlsx", "conversations/README.md"]
    ):
        intake.write(name, LOG.format(f"c{i}"))
    intake.write("budget.pdf", "")
    assert intake.load().rows("conversations", "conversation_id") == ["c0", "c1", "c2", "c3"]
    assert stray_files(Workspace.open(intake.root), INPUTS) == ["inputs/budget.pdf"]


@pytest.mark.parametrize("name", ["audit_june.csv", "adit.csv", "June audit.xlsx", "audits-old/a.csv"])
def test_a_name_close_to_an_inputs_is_not_ignored(intake, name):
    assert "move it into inputs/audit/" in str(intake.refusal(name, ""))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[inputs.conversation]", "inputs.conversation: there is no such input. Did you mean conversations?"),
        ("[inputs.audit]\ncolumns.verdikt = 'a'", "Did you mean verdict?"),
        ("[inputs.audit]\nsurface = 'a'", "inputs.audit.surface: this applies only to flags"),
        ("[inputs.audit]\npath = 'labels/*.csv'", "there is no file at path 'labels/*.csv'"),
        ("[inputs.audit]\nquery = 'select 1'", "give both database and query"),
        ("[inputs.flags]\ncutoffs.judge = { above = 1, below = 2 }", "give exactly one of"),
        ("[[inputs.audit.sources]]\nurl = 'x'", "needs a path, or a url, database or server and a name"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(intake, settings, message):
    intake.configure(settings)
    assert message in str(intake.refusal())


def test_each_source_has_its_own_settings(intake):
    intake.write("conversations/a.csv", LOG.format("c1"))
    intake.write("conversations/old.csv", "ref,on\nc2,03/04/2026\n")
    intake.write("../elsewhere/b.csv", LOG.format("c3"))
    intake.configure("""
        [inputs.conversations]
        path = "elsewhere/*.csv"
        [[inputs.conversations.sources]]
        path = "inputs/conversations/old.csv"
        columns = { conversation_id = "ref", started_at = "on" }
        date_order = "month_first"
    """)
    assert intake.load().rows("conversations", "conversation_id, month(started_at)") == [
        ("c1", 6),
        ("c2", 3),
        ("c3", 6),
    ]


def test_text_can_be_read_again_and_is_never_stored(intake):
    intake.write(
        "messages.csv", "conversation_id,sent_at,role,text\nc1,2026-06-01,User,my secret plan\n\nc1,2026-06-02,bot\n"
    )
    intake.load()
    assert not any(b"secret" in file.read_bytes() for file in (intake.root / ".failcost").rglob("*.*"))
    assert intake.texts() == [("c1", "assistant", None), ("c1", "user", "my secret plan")]


def test_the_templates_can_be_filled_in(intake):
    intake.write("Audit.csv", "conversation_id,verdict\n")
    assert intake.root / "inputs/audit.csv" not in write_templates(intake.root)
    for name, row in (("conversations", "c1,2026-06-01,"), ("flags", "c1,retry"), ("handoffs", "c1")):
        intake.write(f"{name}.csv", (intake.root / f"inputs/{name}.csv").read_text() + row + "\n")
        assert intake.load().rows(name, "conversation_id") == ["c1"]
    examples = re.sub(r"(?m)^# (\[|\w+ = )", r"\1", (intake.root / "failcost.toml").read_text())
    intake.configure(examples)
    assert set(Workspace.open(intake.root).settings.inputs) == {"conversations", "flags", "audit", "handoffs"}


def test_a_lost_landed_file_is_landed_again_or_named(intake):
    def lose_landed_files():
        shutil.rmtree(intake.load().root / ".failcost/landed")

    log = intake.write("conversations.csv", LOG.format("c1"))
    lose_landed_files()
    assert intake.load().rows("conversations", "conversation_id") == ["c1"]
    log.unlink()
    lose_landed_files()
    with pytest.raises(FailcostError, match=r"Restore that file from a backup"):
        intake.load()


def test_many_small_logs_are_each_read_as_if_alone(intake):
    def log(day, time=None):
        return f"conversation_id,started_at\nc{day},{time or f'2026-06-{day:02}'}\n"

    for day in range(1, 13):
        intake.write(f"conversations/{day:02}.csv", log(day))
        intake.write(f"flags/judge_{'ab'[day % 2]} {day}.csv", f"conversation_id,flagged\nc{day},{day < 3}\n")
    intake.write("conversations/empty.csv", "conversation_id,started_at\n")
    intake.write("conversations/other.csv", "started_at;id\n13.06.2026;c13\n")
    rows = intake.load().rows("conversations", "day(started_at), conversation_id, source_file")
    assert rows[:12] == [(day, f"c{day}", f"inputs/conversations/{day:02}.csv") for day in range(1, 13)]
    assert [(each.first.day, each.last.day) for each in intake.pieces("conversations")] == [
        (n, n) for n in range(1, 14)
    ]
    assert intake.rows("flags", "conversation_id, surface") == [("c1", "judge_b"), ("c2", "judge_a")]

    # One file's 13 June settles the order of day and month for no other.
    for day in range(1, 13):
        intake.write(f"conversations/{day:02}.csv", log(day, "06/06/2026" if day == 6 else "13/06/2026"))
    assert str(intake.refusal()).startswith("inputs/conversations/06.csv, row 2, column started_at: 06/06/2026 could")


def test_small_json_logs_may_differ_in_keys_that_are_not_read(intake):
    for n in range(12):
        record = {"conversation_id": f"c{n}", "started_at": "2026-06-01"} | dict.fromkeys("xyz"[: n % 4], 1)
        intake.write(f"conversations/{n}.jsonl", json.dumps(record))
    assert intake.load().rows("conversations", "count(distinct conversation_id), count(*)") == [(12, 12)]


def test_small_logs_that_are_saved_in_different_ways_keep_their_own_rows(intake):
    for n in range(24):
        rows = [{"conversation_id": f"c{n}-{k}", "started_at": "2026-06-01"} for k in range(2)]
        text = "conversation_id,started_at\n" + "".join(",".join(row.values()) + "\n" for row in rows)
        name, content = [
            ("json", json.dumps(rows).encode()),
            ("json", "\n".join(map(json.dumps, rows)).encode()),
            ("csv", text.encode()),
            ("csv", text.replace("\n", "\r\n").encode()),
            ("csv", text.encode("utf-16")),
            ("csv.gz", gzip.compress(text.encode())),
        ][n % 6]
        intake.write(f"conversations/{n}.{name}", content)
    rows = intake.load().rows("conversations", "conversation_id, parse_filename(source_file).split('.')[1]")
    assert sorted(rows) == sorted((f"c{n}-{k}", str(n)) for n in range(24) for k in range(2))
