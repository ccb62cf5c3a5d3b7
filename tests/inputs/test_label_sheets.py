import pytest

from tests.inputs.intake import jsonl, workbook

LABELS = "conversation_id, verdict, modes"
EXPECTED = [("c1", "fail", ["asks_again", "dead_end"]), ("c2", "pass", []), ("c3", None, [])]
MODES = 'mode,aliases\nasks_again,\ndead_end,\n"Wrong, but sure",\n'
WORKSHEET = ["conversation_id", "verdict", "modes", "mode_2", "mode_3", "reviewer", "notes", "transcript"]

SHEETS = {
    "list.csv": "conversation_id,verdict,modes\nc1,fail,asks_again;dead_end\nc2,pass,\nc3,,\n",
    "words.csv": 'Conversation ID,Verdict,Failure Modes\nc1,BAD,"Dead End, Asks Again"\nc2,Good.,none\nc3,skip,\n',
    "dashes.csv": "id,PASS/FAIL,mode\nc1,FAIL,asks-again | dead-end\nc2,PASS,n/a\nc3,,-\n",
    "numbered.csv": "conversation_id,verdict,mode 1,mode 2\nc1,,dead_end,asks_again\nc2,,no failure,\nc3,,,\n",
    "failed.csv": "conversation_id,failed,modes\nc1,1,asks_again;dead_end\nc2,0,\nc3,,\n",
    "passed.csv": "conversation_id,Passed?,modes\nc1,no,asks_again;dead_end\nc2,TRUE,pass\nc3,,\n",
    "wide.csv": "conversation_id,Asks Again,dead_end,notes,reviewed\nc1,x,yes,,1\nc2,0,0,fine,1\nc3,,,,\n",
    "wide_verdict.csv": "conversation_id,verdict,asks_again,Mode: Dead end,vip\nc1,fail,1.0,1,\nc2,pass,,,x\nc3,,,,\n",
    "lists.jsonl": jsonl(
        {"conversation_id": "c1", "failed": True, "modes": ["Asks Again", "dead_end"]},
        {"conversation_id": "c2", "failed": False, "modes": []},
        {"conversation_id": "c3"},
    ),
    "drawn.xlsx": workbook(
        {
            "audit": [WORKSHEET, ["c1", "fail", "dead_end", "", "asks_again"], ["c2", "pass"], ["c3"]],
            "lists": [["verdict", "modes"]],
        },
        hidden=["lists"],
    ),
}


@pytest.fixture
def sheet(intake):
    intake.write("modes.csv", MODES)
    return intake


def test_every_layout_gives_the_same_labels(sheet):
    for name, content in SHEETS.items():
        sheet.write(f"audit/{name}", content)
    found = sheet.load().rows("audit", f"source_file, {LABELS}")
    assert found == [(f"inputs/audit/{name}", *row) for name in sorted(SHEETS) for row in EXPECTED]


def test_with_no_verdict_a_word_for_nothing_is_a_pass(sheet):
    cells = ["none", "N/A", "-", "No failure", "pass", "", "fail", '"wrong, but sure; a, b"']
    content = "conversation_id,modes\n" + "".join(f"c{i},{cell}\n" for i, cell in enumerate(cells))
    assert [row[1:] for row in sheet.read("coding.csv", content, LABELS)] == [
        *[("pass", [])] * 5,
        (None, []),
        ("fail", []),
        ("fail", ["a", "b", "wrong_but_sure"]),
    ]


def test_a_row_for_each_mode(sheet):
    content = "conversation_id,mode,present\nc1,asks_again,1\nc1,dead_end,1\nc1,rude,0\nc2,asks_again,0\nc2,rude,0\n"
    assert sheet.read("audit.csv", content, LABELS) == EXPECTED[:2]

    def merge(book):
        book.worksheets()[0].merge_range("A2:A3", "c1")

    book = workbook({"a": [["conversation_id", "mode"], ["", "asks_again"], ["", "dead_end"]]}, edit=merge)
    assert sheet.read("coding.xlsx", book, "conversation_id, modes") == [("c1", ["asks_again"]), ("c1", ["dead_end"])]


def test_an_id_in_two_columns_and_a_column_for_each_reviewer(sheet):
    content = "doc,seg,ann,bo,modes\n42,22,fail,pass,dead_end\n42,23,pass,,\n"
    settings = 'columns = { conversation_id = ["doc", "seg"], verdict = ["ann", "bo"] }'
    assert sheet.read("audit.csv", content, f"{LABELS}, reviewer", settings) == [
        ("42_22", "fail", ["dead_end"], "ann"),
        ("42_22", "pass", [], "bo"),
        ("42_23", "pass", [], "ann"),
    ]
    assert "row 4, column doc + seg" in str(sheet.refusal("audit.csv", content + "42,,,,\n"))


def test_a_drawn_worksheet_ignores_the_settings_for_other_sheets(sheet):
    settings = 'sheet = "mine"\ncolumns.conversation_id = "ref"\nkeep.round = 2'
    assert sheet.read("audit/2026-06.xlsx", SHEETS["drawn.xlsx"], LABELS, settings) == EXPECTED
    unread = ",".join(WORKSHEET) + "\n'-c9,,,,,,,'=hello\n"
    assert sheet.read("coding/2026-06.csv", unread, LABELS) == [("-c9", None, [])]


@pytest.mark.parametrize(
    ("content", "message", "verdicts"),
    [
        ("conversation_id,verdict\nc1,1\nc2,0\n", "row 2, column verdict: 1 could mean pass or fail", ["fail", "pass"]),
        ("conversation_id,verdict\nc1,meh\n", "but found 'meh'", ["fail"]),
        ("conversation_id,verdict,judge verdict\nc1,pass,fail\n", "could each be verdict", ["pass"]),
        ("conversation_id,verdict,failed\nc1,pass,1\n", "could each be verdict", ["pass"]),
        ("conversation_id,dead_end,rude\nc1,0,1\nc2,0,0\n", "'rude' may each be a failure mode", ["fail", "pass"]),
        ("conversation_id,dead_end\nc1,x\nc2,\n", "blank rows could be passes or unread", ["fail", "pass"]),
        ("conversation_id,failed\nc1,x\nc2,\n", "blank rows could be passes or unread", ["fail", "pass"]),
    ],
)
def test_an_ambiguous_sheet_offers_the_setting_that_settles_it(sheet, content, message, verdicts):
    error = sheet.refusal("audit.csv", content)
    assert message in error.problem
    assert [verdict for _, verdict, _ in sheet.follow(error).rows("audit", LABELS)] == verdicts


def test_ids_whose_last_digits_became_zeros(sheet):
    content = "conversation_id,verdict\n1234567890123450000,pass\n9876543210987650000,fail\n"
    assert "rounded 1234567890123450000" in str(sheet.refusal("audit.csv", content))


def test_a_second_download_overrules_the_first(sheet):
    sheet.write("audit.csv", "conversation_id,verdict,reviewer\nc1,fail,\nc2,fail,\nc3,fail,ann\n")
    sheet.write("audit (1).csv", "conversation_id,verdict,reviewer\nc1,pass,\nc2,,\nc3,pass,bo\n")
    assert [row for row in sheet.load().rows("audit", "conversation_id, verdict") if row[1]] == [
        ("c1", "pass"),
        ("c2", "fail"),
        ("c3", "fail"),
        ("c3", "pass"),
    ]


def test_a_second_download_of_losses_doubles_none(intake):
    intake.write("adjustments.csv", "mode,amount\na,40\na,40\n")
    intake.write("adjustments - Copy.csv", "mode,amount\na,40\na,40\na,100\nTotal,180\n")
    assert intake.load().rows("adjustments", "amount") == [40, 40, 100]
