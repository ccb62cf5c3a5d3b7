"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import gzip
import io
import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from failcost.inputs.formats import workbook as workbook_format
from tests.inputs.intake import jsonl, offers, workbook

HEADER = ["conversation_id", "started_at", "intent"]
CELLS = [
    ["007", "2026-06-01T09:30:00Z", "réclamation"],
    ["1234567890123456789", "2026-06-30T23:59:59Z", "order_status"],
    ["42_22", "2026-07-01T00:00:00Z", ""],
]
ROWS = [(i, datetime.fromisoformat(t[:-1]), intent or None) for i, t, intent in CELLS]
COLUMNS = ", ".join(HEADER)
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in CELLS]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *CELLS])


def parquet(frame):
    file = io.BytesIO()
    frame.to_parquet(file)
    return file.getvalue()


TYPED = pd.DataFrame(RECORDS).assign(started_at=lambda f: pd.to_datetime(f.started_at).dt.tz_convert("Asia/Tokyo"))
SPELLINGS = {
    "clean.csv": CLEAN,
    "notes.csv": CLEAN.replace("intent", "intent,note").replace("status", 'status,"5"" nail,\n"'),
    "semicolons.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs.TSV": CLEAN.replace(",", "\t"),
    "pipes.txt": CLEAN.replace(",", "|"),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "old_mac.csv": CLEAN.replace("\n", "\r"),
    "mixed_ends.csv": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "title.csv": "Conversations, June\n# exported by hand\n\n" + CLEAN,
    "gaps.csv": CLEAN.replace("\n", "\n\n,,\n  \n") + "# the end\nTotal,3,\n",
    "headers.csv": CLEAN.replace(",".join(HEADER), " Conversation ID ,startedAt,INTENT"),
    "aliases.csv": CLEAN.replace(",".join(HEADER), "session_id,created_at,intent"),
    "spaces.csv": CLEAN.replace(",", " , ").replace("order_status", "Order  Status").replace("007", "007\xa0"),
    "quoted.csv": "".join(", ".join(f'"{cell}"' for cell in row) + " \n" for row in [HEADER, *CELLS]),
    "short_and_long.csv": CLEAN.replace("Z,\n", "Z\n").replace("status\n", "status,,\n"),
    "joined.csv": CLEAN.replace("42_22", ",".join(HEADER) + "\n42_22"),
    "guarded.csv": CLEAN.replace("007", '"=""007"""').replace("Z,\n", "Z,NaN\n"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": jsonl(*RECORDS).replace('"1234567890123456789"', "1234567890123456789"),
    "lines.json": "\ufeff" + jsonl(*RECORDS) + "\n",
    "packed.jsonl.gz": gzip.compress(jsonl(*RECORDS).encode()),
    "keys.jsonl": jsonl(*RECORDS).replace("conversation_id", "Conversation_ID", 1),
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "page.json": json.dumps({"meta": {"page": 1}, "data": RECORDS}, indent=1),
    "text.parquet": parquet(pd.DataFrame(RECORDS)),
    "typed.parquet": parquet(TYPED),
    "typed.parquet.gz": gzip.compress(parquet(TYPED)),
    "book.xlsx": workbook({"Notes": [["How to read this"]], "June": [["Title"], [], HEADER, *ROWS]}),
    "hidden.xlsx": workbook({"now": [HEADER, *ROWS], "old": [HEADER, ["x", ROWS[0][1]]]}, hidden=["old"]),
    "it's [a] b=c *.csv": CLEAN,
}


def test_every_spelling_gives_the_clean_rows(intake):
    for name, content in SPELLINGS.items():
        intake.write(f"conversations/{name}", content)
    found = intake.load().rows("conversations", f"source_file, {COLUMNS}")
    assert found == sorted((f"inputs/conversations/{name}", *row) for name in SPELLINGS for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("csv", CLEAN.replace("2026-06-30T23:59:59Z", "soon"), "row 3, column started_at: expected a time"),
        ("csv", "Title\n\n" + CLEAN.replace("\n42_22", "\n\n"), "row 7, column conversation_id: expected an id"),
        ("csv", CLEAN.replace("007", "1.23457E+18"), "row 2, column conversation_id: a spreadsheet has rounded"),
        (
            "xlsx",
            workbook({"a": [HEADER, [1234567890123456789, ROWS[0][1]]]}),
            "sheet a, row 2, column conversation_id: a spreadsheet has rounded",
        ),
        ("csv", CLEAN.replace("started_at", "begun_at"), 'columns.started_at = "begun_at"'),
        ("csv", CLEAN.replace("intent", "Started At"), "could each be started_at"),
        (
            "csv",
            CLEAN.replace("order_status", "order,status"),
            "row 3, column intent: there are more cells than headers",
        ),
        ("csv", CLEAN.replace("réclamation", '"open'), "row 2: a quote is never closed"),
        ("csv", CLEAN + 'c1,2026-06-01,"a\nb"\nc2,2026-06-01,"say ""hi""', "row 6: a quote is never closed"),
        ("csv", CLEAN[:-12], "row 4: the file ends in the middle of this row"),
        ("csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut off"),
        ("jsonl", jsonl(*RECORDS)[:-20], "cut off"),
        ("json", json.dumps(RECORDS)[:-1], "cut off"),
        ("jsonl", jsonl(*RECORDS).replace('"order_status"', "oops"), "row 2: it cannot be read"),
        ("json", json.dumps(RECORDS).replace('"order_status"', "oops"), "row 2: it cannot be read"),
        ("json", "[1, 2]", "row 1: expected an object"),
        ("parquet", parquet(TYPED)[:-20], "cut off"),
        ("parquet", b"", "cut off"),
        ("parquet", b"PAR1" + b"\xff" * 90 + parquet(TYPED)[94:], "cannot be read"),
        ("xlsx", SPELLINGS["book.xlsx"][:-200], "cut off"),
        ("xlsx", workbook({"a": [HEADER, *ROWS], "b": [HEADER, *ROWS]}), "All of them: 6 rows"),
        ("xml", "<rows/>", "failcost reads .csv"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_fault_is_named(intake, name, content, message):
    error = str(intake.refusal(f"conversations.{name}", content))
    assert error.startswith(f"inputs/conversations.{name}")
    assert message in error


def test_a_long_file_is_read_and_refused_as_a_short_one_is(new_intake):
    rows = [f"c{i},2026-06-01,returns\n" for i in range(300_000)]
    rows[100_000:100_000] = ["\n", CLEAN[:34], "# a comment\n", "c1,2026-06-01\n", 'c2,2026-06-01,"a\nb"\n']
    content = CLEAN[:34] + "".join(rows)
    assert new_intake().read("conversations.csv", content + "Total,300002\n", "count(*)") == [300_002]
    assert "row 300007, column started_at" in str(new_intake().refusal("conversations.csv", content + "c3,soon,\n"))


def test_rows_of_a_sheet_are_numbered_as_an_editor_numbers_them(intake):
    content = 'Title\n\nconversation_id,verdict,notes\n\nc1,pass,"a\n\nb"\n\n\nc2,fail,\n'
    assert intake.read("audit.csv", content, "conversation_id, source_row") == [("c1", 5), ("c2", 8)]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (["hello,returns", "my card, 4242,"], "row 3, column intent: there are more cells"),
        (["my card, 4242,returns"], "row 2, column intent: there are more cells"),
        (["my card, 4242"], "row 2: the cell after the text starts with a space"),
        (["my card,4242", "hello"], "row 3, column intent: there are fewer cells"),
    ],
)
def test_an_unquoted_comma_never_moves_words_into_a_stored_column(intake, rows, fault):
    content = "conversation_id,sent_at,role,text,intent\n" + "".join(f"c1,2026-06-01,user,{row}\n" for row in rows)
    assert fault in str(intake.refusal("messages.csv", content))


def test_words_are_never_taken_for_headers(new_intake):
    error = new_intake().refusal("messages.csv", "c1,2026-06-01 10:00,user,my card is 4242\n" * 2)
    assert ("it has no header" in str(error), "4242" in str(error)) == (True, False)
    error = new_intake().refusal(
        "conversations.csv", "ref,opened,turns\n" + "t1,2026-06-01,USER: hi | BOT: yes | USER: bye\n"
    )
    assert "The file has: ref, opened, turns." in str(error)
    intake = new_intake()
    intake.read("conversations.jsonl", jsonl(RECORDS[0] | {"my card is 4242": "thanks", "channel": "web"}), "intent")
    assert intake.entries("conversations")[0].unused == ["channel", "1 other column"]


def test_a_list_is_found_under_any_key(new_intake):
    def read(reply, settings=None):
        return new_intake().read("conversations.json", json.dumps(reply), COLUMNS, settings)

    assert read({"id": "export-1", "out": {"errors": [{"code": 1}], "payload": RECORDS}}) == ROWS
    for orient in ("columns", "split", "table", "index"):
        assert read(json.loads(pd.DataFrame(RECORDS).to_json(orient=orient))) == ROWS
    two = {"open": RECORDS[:1], "closed": RECORDS[1:]}
    asked = offers(new_intake().refusal("conversations.json", json.dumps(two)))
    assert asked == [["open: 1 row", "closed: 2 rows", "All of them: 3 rows"]]
    assert read(two, 'rows = "closed"') == ROWS[1:]
    assert read(two, 'rows = ["open", "closed"]') == ROWS


def test_a_list_with_a_usual_name_does_not_hide_another_as_fit(new_intake):
    reply = {"data": RECORDS[:1], "archived": RECORDS[1:]}
    asked = offers(new_intake().refusal("conversations.json", json.dumps(reply)))
    assert asked == [["data: 1 row", "archived: 2 rows", "All of them: 3 rows"]]
    with_users = {"data": RECORDS, "users": [{"id": 1, "created_at": "2020-01-01"}]}
    assert new_intake().read("conversations.json", json.dumps(with_users), COLUMNS) == ROWS


def test_cells_of_a_split_frame_keep_their_rows(new_intake):
    frame = {"columns": list(RECORDS[0]), "data": [["a", "2026-06-01", None], ["b", "2026-06-01", "x"]]}
    assert new_intake().read("conversations.json", json.dumps(frame), "conversation_id, intent") == [
        ("a", None),
        ("b", "x"),
    ]
    indexed = pd.DataFrame(RECORDS).set_index("conversation_id").to_json(orient="split")
    assert new_intake().read("conversations.json", indexed, COLUMNS, 'columns.conversation_id = "index"') == ROWS
    frame["data"][0].pop()
    assert "expected an object" in str(new_intake().refusal("conversations.json", json.dumps(frame)))


@pytest.mark.parametrize(
    "more",
    [
        {"next_cursor": "abc"},
        {"meta": {"cursor": "abc"}},
        {"meta": {"page": 1, "totalPages": 2}},
        {"pages": {"next": {"starting_after": "abc"}}},
        {"end_of_stream": False},
        {"has_more": True},
    ],
    ids=str,
)
def test_a_first_page_is_not_taken_for_the_whole(new_intake, more):
    first, intake = {"data": RECORDS[:1], **more}, new_intake()
    assert "one page of a longer reply" in str(intake.refusal("conversations.json", json.dumps(first)))
    assert intake.read("conversations.json", json.dumps(first), COLUMNS, "complete = true") == ROWS[:1]
    last = {"data": RECORDS[1:], "next_cursor": None, "end_of_stream": True, "after_cursor": "to poll with"}
    assert new_intake().read("conversations.jsonl", jsonl(first, last), COLUMNS) == ROWS


def test_a_cell_that_pandas_saved_as_a_dict(intake):
    content = pd.DataFrame({"at": "2026-06-01", "meta": [{"app.chat": "c1", "x": float("nan"), "q": "it's"}]}).to_csv()
    settings = 'columns = { conversation_id = "meta.app.chat", started_at = "at" }'
    assert intake.read("conversations.csv", content, "conversation_id", settings) == ["c1"]
    intake.configure("[inputs.conversations]\n" + settings.replace("app.chat", "chat"))
    error = intake.refusal()
    assert ("no row has this path" in str(error), offers(error)) == (True, [["It is 'meta.app.chat': 1 conversation"]])


def test_a_source_that_gives_no_rows_stops(intake):
    intake.configure('[inputs.conversations]\nkeep.intent = "refnud"')
    assert "it gives no conversations. Left out: 3 rows by keep" in str(intake.refusal("conversations.csv", CLEAN))


def test_what_comes_late_in_a_file_is_not_missed(intake):
    early = [{"conversation_id": f"c{i}", "started_at": "2026-06-01"} for i in range(21_000)]
    intake.write("conversations/a.jsonl", jsonl(*early, RECORDS[0]))
    intake.write(
        "conversations/b.csv", (CLEAN[:34] + "c1,2026-06-01,\n" * 21_000 + ",".join(CELLS[0])).encode("cp1252")
    )
    assert intake.load().rows("conversations", "count(*) filter (intent = 'réclamation')") == [2]


def test_a_key_that_comes_late_is_read_under_any_spelling_and_can_be_filtered_on(intake):
    early = [{"conversation_id": f"c{i}", "started_at": "2026-06-01", "intent": "x"} for i in range(21_000)]
    late = {"conversationId": "late", "started_at": "2026-06-01", "Intent": "y"}
    intake.configure('[inputs.conversations]\ndrop.is_test = "true"')
    intake.write("conversations.jsonl", jsonl(*early, late, late | {"conversationId": "test", "is_test": True}))
    assert intake.load().rows("conversations", "count(*), list(intent) filter (intent != 'x')") == [(21_001, ["y"])]


def test_sheets_filters_and_nested_columns(new_intake):
    book = workbook({"a": [HEADER, ROWS[0]], "b": [HEADER, ROWS[1]], "c": [HEADER, ROWS[2]]})
    assert new_intake().read("conversations.xlsx", book, COLUMNS, 'sheet = "*"') == ROWS
    assert new_intake().read("conversations.xlsx", book, COLUMNS, 'sheet = "B"') == ROWS[1:2]

    def event(number, env, user):
        return {
            "meta": {"thread": {"id": number}, "env": env},
            "at": datetime(2026, 6, 1, tzinfo=UTC).isoformat(),
            "u": user,
        }

    events = [event(1, "Prod", "ann"), event(2, "dev", "bo"), event(3, "prod", "test_1"), event(4, "prod", None)]
    settings = """
        columns = { conversation_id = "meta.thread.id", started_at = "at" }
        keep = { "meta.env" = "prod" }
        drop = { u = ["test_*", ""] }
    """
    for name, content in (("jsonl", jsonl(*events)), ("parquet", parquet(pd.DataFrame(events)))):
        intake = new_intake()
        assert intake.read(f"conversations.{name}", content, "conversation_id", settings) == ["1"]
        assert list(intake.entries("conversations")[0].skipped.values()) == [1, 2]


def test_an_error_cell_is_not_a_blank_price(intake):
    def break_formula(book):
        book.worksheets()[0].write_formula(1, 1, "=A9", None, "#REF!")

    book = workbook({"costs": [["mode", "per_occurrence"], ["a"]]}, edit=break_formula)
    assert "row 2, column per_occurrence: expected an amount" in str(intake.refusal("costs.xlsx", book))


def test_limits(new_intake, monkeypatch):
    def refusal(name, content):
        return str(new_intake().refusal(f"conversations.{name}", content))

    big = "x" * 3_000_000
    assert new_intake().read("conversations.csv", f'{CLEAN[:33]},note\nc1,2026-06-01,,"{big}"\n', "count(*)") == [1]
    assert "over the limit of 16 MB" in refusal("csv", f"{CLEAN}c1,2026-06-01,{big * 6}\n")
    assert "over the limit (16 MB" in refusal("jsonl", jsonl(*RECORDS, RECORDS[0] | {"note": big * 14}))
    assert "deeper than the limit of 200" in refusal("json", "[" * 100_000)
    assert "at most 5,000" in refusal("csv", ",".join([*HEADER, *map(str, range(5_000))]))
    stray = workbook({"a": [HEADER]}, edit=lambda book: book.worksheets()[0].write("XFD1048576", "x"))
    assert "reaches to cell XFD1048576" in refusal("xlsx", stray)
    monkeypatch.setattr(workbook_format, "MAX_WORKBOOK_BYTES", 12_000)
    assert "unpacked, it is over the limit" in refusal("xlsx", SPELLINGS["book.xlsx"])


def test_text_that_looks_like_layout_is_kept(intake):
    content = "text,intent\n# of items?,basket\nTotal,basket\n# a comment\n---,basket\n"
    assert len(intake.read("routing_examples.csv", content, "intent")) == 3


def test_names_that_are_looked_up_come_out_the_same(intake, monkeypatch):
    monkeypatch.setattr("failcost.inputs.shortcuts._SAMPLE_ROWS", 3)
    intents = ["It's Late", "", "returns", "It's Late", "New One", "N/A"]
    content = "Title\n\n" + CLEAN[:34] + "".join(f"c{i},2026-06-01,{intent}\n" for i, intent in enumerate(intents))
    found = intake.read("conversations.csv", content, "conversation_id, intent")
    assert [intent for _, intent in found] == ["it's_late", None, "returns", "it's_late", "new_one", None]
