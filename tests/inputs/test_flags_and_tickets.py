import pytest

from tests.inputs.intake import jsonl

FLAGS = "conversation_id, surface"
TRAFFIC = """conversation_id,started_at,user_id
c1,2026-06-01 09:00,ann@example.com
c2,2026-06-01 15:00,ann@example.com
c3,2026-06-02 09:00,bo@example.com
"""


@pytest.mark.parametrize(
    ("file", "content", "settings", "expected"),
    [
        (
            "flags.csv",
            "conversation_id,surface,flagged\nc1,Retry,true\nc2,retry,FALSE\nc3,retry,\n",
            "",
            [("c1", "retry")],
        ),
        ("flags.csv", "conversation_id,surface,value\nc1,retry,true\nc2,retry,false\n", "", [("c1", "retry")]),
        (
            "flags.csv",
            "conversation_id,retry,Thumbs Down\nc1,1,no\nc2,,yes\nc3,0,\n",
            "",
            [("c1", "retry"), ("c2", "thumbs_down")],
        ),
        ("flags/thumbs_down-2026-06 (1).csv", "conversation_id\nc1\n", "", [("c1", "thumbs_down")]),
        ("flags/judge/June 2026.csv", "conversation_id\nc1\n", "", [("c1", "judge")]),
        ("flags.csv", "conversation_id\nc1\n", "", [("c1", "flagged")]),
        ("flags.csv", "conversation_id,flag\nc1,retry\n", "", [("c1", "retry")]),
        (
            "flags.csv",
            "conversation_id,score\nc1,0.2\nc2,0.5\nc3,\n",
            'surface = "Judge"\ncutoffs.judge.below = 0.5',
            [("c1", "judge")],
        ),
        (
            "flags.csv",
            "conversation_id,tone,toxic\nc1,2,0.1\nc2,5,0.9\n",
            "cutoffs = { tone.at_most = 2, toxic.above = 0.5 }",
            [("c1", "tone"), ("c2", "toxic")],
        ),
        (
            "flags.jsonl",
            jsonl(
                *(
                    {"conversation_id": c, "surface": s, "score": v}
                    for c, s, v in [("c1", "retry", None), ("c2", "judge", "Bad"), ("c3", "judge", "good")]
                )
            ),
            'cutoffs.judge.equals = "bad"',
            [("c1", "retry"), ("c2", "judge")],
        ),
    ],
)
def test_flags(intake, file, content, settings, expected):
    assert intake.read(file, content, FLAGS, settings) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "conversation_id,surface,score\nc1,judge,0.2\nc2,judge,0.9\n",
            "row 2, column score: judge has scores such as",
        ),
        ("conversation_id,passed\nc1,0\nc2,1\n", "no cut-off says which are flags"),
        ("conversation_id,surface,passed\nc1,judge,no\nc2,judge,yes\n", "Say which rows are flags"),
        ("conversation_id,helpfulness\nc1,0.2\nc2,0.9\n", "no cut-off says which are flags"),
        ("conversation_id,surface,hit\nc1,judge,true\nc2,judge,false\n", "column hit: this column says true or false"),
    ],
)
def test_rows_that_may_not_be_flags_need_a_setting(intake, content, message):
    error = intake.refusal("flags.csv", content)
    assert message in error.problem
    assert intake.follow(error).rows("flags", "conversation_id") == ["c1"]


def test_false_is_no_surface(intake):
    assert "row 2, column surface" in str(intake.refusal("flags.csv", "conversation_id,surface\nc1,FALSE\n"))


def test_false_rows_are_no_handoffs(intake):
    assert intake.read("handoffs.csv", "conversation_id,escalated\nc1,yes\nc2,no\n", "conversation_id") == ["c1"]


def test_tickets_linked_by_field_or_tag(intake):
    tickets = 'Id,Tags,Chat\n1,vip conv_c1,c1\n2,"Conv_c2,conv_c3",-\n3,myconv_c4,\n'
    assert intake.read("handoffs.csv", tickets, "conversation_id", 'link.field = "chat"') == ["c1"]
    assert intake.read("handoffs.csv", tickets, "conversation_id", 'link.tag = "conv_"') == ["c1", "c2", "c3"]
    assert intake.entries("handoffs")[0].skipped == {"with no conv_ tag": 1}


def test_tickets_linked_by_user_and_time(intake):
    intake.configure('[inputs.handoffs]\nlink = { user = "requester", hours = 4 }')
    intake.write(
        "handoffs.csv",
        "requester,created at\nAnn@example.com,2026-06-01 16:00\n"
        "bo@example.com,2026-06-02 14:00\nbo@example.com,2026-06-02 08:00\n",
    )
    assert intake.load().rows("handoffs", "left(conversation_id, 8)") == ["unlinked"] * 3

    intake.write("conversations/june.csv", TRAFFIC)  # tickets are linked again when their traffic arrives
    assert intake.load().rows("handoffs", "left(conversation_id, 8)") == ["c2", "unlinked", "unlinked"]
    assert not any(b"example.com" in file.read_bytes() for file in (intake.root / ".failcost").rglob("*.*"))

    linked = intake.entries("handoffs")
    intake.write("conversations/july.csv", TRAFFIC.replace("-06-", "-07-").replace("\nc", "\nd"))
    assert intake.load().entries("handoffs") == linked
