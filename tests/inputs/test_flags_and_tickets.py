import pytest

from tests.inputs.intake import jsonl, offers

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
    ("columns", "rows", "answer"),
    [
        ("surface,score", "judge,0.2 judge,0.9 judge,0.8", "below 0.5: 1 of 3"),
        ("helpfulness", "0.2 0.9 0.8", "below 0.5: 1 of 3"),
        ("stars", "1 5 4", "below 3: 1 of 3"),
        ("passed", "0 1 1", "False is a flag: 1 of 3"),
        ("Answer correct?", "no yes ", "False is a flag: 1 of 2"),
        ("surface,passed", "judge,no judge,yes judge,yes", "False is a flag: 1 of 3"),
        ("surface,hit", "judge,true judge,false judge,false", "True is a flag: 1 of 3"),
        ("label", "fail pass pass", "A fail is a flag: 1 of 3"),
        ("grader", "[FAIL](0.0) [PASS](1.0) [PASS](0.9)", "A fail is a flag: 1 of 3"),
        ("angry", "\N{BLACK CIRCLE}  ", "is a flag: 1 of 1"),
        ("angry", "yes no unsure", "'yes' is a flag: 1 of 3"),
    ],
)
def test_rows_that_may_not_be_flags_are_asked_about(intake, columns, rows, answer):
    content = f"conversation_id,{columns}\n" + "".join(f"c{i},{row}\n" for i, row in enumerate(rows.split(" "), 1))
    error = intake.refusal("flags.csv", content)
    assert intake.answer(error, answer).load().rows("flags", "conversation_id") == ["c1"]


def test_passes_are_never_offered_as_flags(intake):
    intake.configure('[inputs.flags]\ncutoffs.flagged = { equals = ["pass"] }')
    error = intake.refusal("flags.csv", "conversation_id,label\nc1,pass\nc2,fail\nc3,pass\n")
    assert offers(error) == [["A fail is a flag: 1 of 3 flagged"]]


def test_a_surface_that_is_blank_at_first_or_throughout(new_intake):
    quiet = "conversation_id,Thumbs down\n" + "".join(f"c{i},\n" for i in range(21_000))
    assert new_intake().read("flags.csv", quiet + "late,checked\n", FLAGS) == [("late", "thumbs_down")]
    intake = new_intake()
    assert intake.answer(intake.refusal("flags.csv", quiet), ": 0 of 21,000").load().rows("flags", FLAGS) == []


def test_a_tickets_newest_version_counts_whichever_file_has_it(intake):
    def ticket(number, day, status="open"):
        return {
            "id": number,
            "updated_at": f"2026-06-0{day}",
            "status": status,
            "external_id": f"c{number}",
        }

    intake.configure('[inputs.handoffs]\nformat = "zendesk"\nlink.field = "external_id"')
    intake.write("handoffs/new.jsonl", jsonl(ticket(1, 2, "deleted"), ticket(2, 2, "deleted"), ticket(3, 2)))
    intake.write("handoffs/old.jsonl", jsonl(ticket(1, 1), ticket(2, 1), ticket(3, 1, "deleted"), ticket(4, 1)))
    intake.write(
        "conversations.csv", "conversation_id,started_at\n" + "".join(f"c{i},2026-06-01\n" for i in range(1, 5))
    )
    assert intake.run().row("monthly_summary", month="2026-06").handoffs == 2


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


@pytest.mark.parametrize(
    ("words", "unsure"), [("as yes", [("c3", True)]), ("as no", [("c3", False)]), ("Not judged", [])]
)
def test_a_word_under_flagged_is_asked_about(intake, words, unsure):
    error = intake.refusal("flags.csv", "conversation_id,flagged\nc1,true\nc2,false\nc3,Unsure\n")
    assert [str(answer).split(": ")[1] for answer in error.ambiguities[0].answers] == [
        "2 of 3 flagged",
        "1 of 3 flagged",
        "1 of 2 flagged",
    ]
    found = intake.answer(error, words).load().rows("flags", "conversation_id, flagged")
    assert found == [("c1", True), ("c2", False), *unsure]


def test_a_word_under_handed_off_is_asked_about(intake):
    error = intake.refusal("handoffs.csv", "conversation_id,handed_off\nc1,yes\nc2,no\nc3,partly\n")
    assert intake.answer(error, "as yes").load().rows("handoffs", "conversation_id") == ["c1", "c3"]
