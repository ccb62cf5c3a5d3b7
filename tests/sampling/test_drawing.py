import hashlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from failcost.errors import FailcostError
from failcost.sampling.records import ID_HASH, Draw, recorded_draws
from failcost.sampling.selection import SMALL_INTENTS, Request, choose
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect
from tests.support import cli

JUNE = pd.Timestamp("2026-06").date()


def facts(conversations):
    connection = connect()
    connection.execute(f"""
        create view int_conversation_facts as
        select 'c' || n as conversation_id, date '2026-06-01' as month, if(n % 50 = 0, 'rare', 'common') as intent,
            if(n % 2 = 0, 'judge', null) as surfaces
        from range({conversations}) as each(n);
        create table reads (conversation_id varchar, month date, failed double,
            audit_failed double, coding_failed double);
        create view monthly_summary as select date '2026-05-01' as month, 0.02::double as failure_rate
    """)
    return connection


def drawn(space, conversations, arm="audit", **request):
    return choose(
        facts(conversations), Workspace.open(space.root), Request(arm, JUNE, **request), "int_conversation_facts"
    )


def test_every_conversation_has_the_same_chance_of_the_audit(space):
    chosen = [int(each[1:]) for seed in range(60) for each in drawn(space, 50, size=10, seed=seed).conversation_ids]
    assert stats.chisquare(np.bincount(chosen, minlength=50)).pvalue > 0.01


def test_the_default_audit_aims_at_enough_failures_at_the_last_rate(space):
    assert len(drawn(space, 5000).conversation_ids) == 720


def test_the_coding_draw_is_flagged_and_gives_a_small_intent_its_floor(space):
    draw = drawn(space, 5000, "coding", min_per_intent=8)
    numbers = np.array([int(each[1:]) for each in draw.conversation_ids])
    assert (len(numbers), (numbers % 50 == 0).sum(), draw.population) == (50, 8, 2500)
    assert (numbers % 2 == 0).all()


def test_with_many_intents_their_floors_do_not_take_over_the_draw(space):
    intent = "if(hash(conversation_id) % 2 = 0, 'big', conversation_id[-3:])"
    traffic = f"(select * replace ({intent} as intent) from int_conversation_facts)"
    connection, workspace = facts(20_000), Workspace.open(space.root)
    draw = choose(connection, workspace, Request("coding", JUNE), traffic)
    intents = dict(connection.execute(f"select conversation_id, intent from {traffic}").fetchall())
    assert len(set(intents.values())) > 100
    assert 14 <= [intents[each] for each in draw.conversation_ids].count("big") <= 25
    assert SMALL_INTENTS in draw.steps[0].cutoffs
    draw.save(workspace)
    assert choose(connection, workspace, Request("coding", JUNE), traffic) == draw
    longer = choose(connection, workspace, Request("coding", JUNE, 120), traffic).conversation_ids
    assert (longer[:50], len(longer)) == (draw.conversation_ids, 120)


def test_an_extended_draw_is_the_draw_of_that_size(space):
    whole = drawn(space, 5000, size=300)
    first = drawn(space, 5000, size=100)
    first.save(Workspace.open(space.root))
    assert drawn(space, 5000, size=300).conversation_ids == whole.conversation_ids
    with pytest.raises(FailcostError, match="--size 100 or more"):
        drawn(space, 5000, size=50)
    with pytest.raises(FailcostError, match="drawn with seed 1"):
        drawn(space, 5000, seed=2)


def test_late_traffic_gets_its_share(space):
    drawn(space, 2000, size=100).save(Workspace.open(space.root))
    late = [int(each[1:]) >= 2000 for each in drawn(space, 6000).conversation_ids]
    assert late.count(False) == 100
    assert 160 < sum(late) < 240


def test_a_size_past_the_traffic_is_a_census(space):
    assert len(drawn(space, 30, size=200).conversation_ids) == 30


def test_an_overlap_is_its_share_spread_over_the_order_and_a_larger_one_keeps_it():
    fifth, half = (Draw("audit", "2026-06", 1, 999, 0, list(range(200)), overlap=s).overlap_ids for s in (0.2, 0.5))
    assert (len(fifth), len(half)) == (40, 100)
    assert set(fifth) < set(half)
    assert np.diff([0, *fifth, 200]).max() <= 8


def test_a_second_reviewers_sheet_is_written_once_and_is_a_second_vote(space):
    space.write("conversations.csv", pd.DataFrame({"conversation_id": range(90), "started_at": "2026-06-02"}))
    command = ("draw", "audit", space.root, "--month", "2026-06", "--size", 20, "--overlap", 0.25)
    assert cli(*command).exit_code == 0
    fill(space.root / "inputs/audit/2026-06.xlsx", lambda n: {"verdict": "pass"})
    fill(space.root / "inputs/audit/2026-06-second.xlsx", lambda n: {"verdict": "fail"})
    assert cli(*command).exit_code == 0
    assert len(list((space.root / "inputs/audit").iterdir())) == 2
    assert space.row("monthly_summary").failure_rate == 2.5 / 20


def talk(number):
    second = ["Where is my order?", "where is my parcel order", "=cmd|' /C calc'!A0", "Thanks"][min(number % 10, 3)]
    said = [("user", "Where is my order"), ("assistant", "Sorry?"), ("user", second)]
    day = f"2026-06-{number % 30 + 1:02}"
    return [(f"{number:03}", f"{day} 10:0{turn}:00", role, text) for turn, (role, text) in enumerate(said)]


def fill(path, verdict_of):
    book = openpyxl.load_workbook(path)
    sheet = book.worksheets[0]
    column = {cell.value: cell.column for cell in sheet[1]}
    for row in range(2, sheet.max_row + 1):
        for name, value in verdict_of(int(sheet.cell(row, 1).value)).items():
            sheet.cell(row, column[name], value)
    book.save(path)


def test_from_messages_alone_to_a_filled_sheet_read_back(space):
    rows = [message for number in range(300) for message in talk(number)]
    space.write("messages.csv", pd.DataFrame(rows, columns=["conversation_id", "sent_at", "role", "text"]))
    space.write("modes.csv", "mode\nlost\nrude\n")
    assert cli("draw", "audit", space.root, "--month", "2026-06", "--size", 100).exit_code == 0
    surfaces = space.query("select surface, flagged from surface_recall").set_index("surface").flagged
    assert surfaces.to_dict() == {"any": 60, "rephrase": 30, "retry": 30}

    audit = space.root / "inputs/audit/2026-06.xlsx"
    book = openpyxl.load_workbook(audit)
    sheet, (record,) = book.worksheets[0], recorded_draws(Workspace.open(space.root))
    assert [cell.value for cell in sheet["A"][1:]] == record.conversation_ids
    assert not {"intent", "surface", "surfaces"} & {cell.value for cell in sheet[1]}
    assert {rule.formula1 for rule in sheet.data_validations.dataValidation} == {'"pass,fail"', "lists!$A$1:$A$2"}
    assert sheet["H2"].value.startswith("user: Where is my order\nassistant: Sorry?\nuser: ")

    fill(audit, lambda n: {"modes": "lost", "mode_2": "rude"} if n % 10 == 0 else {"verdict": "pass"})
    filled = audit.read_bytes()
    assert cli("draw", "audit", space.root, "--month", "2026-06", "--size", 130, "--format", "csv").exit_code == 0
    assert audit.read_bytes() == filled
    extension = pd.read_csv(audit.with_name("2026-06-2.csv"), dtype=str)
    assert len(extension) == 30
    assert not set(extension.conversation_id) & set(record.conversation_ids)

    unchosen = min({f"{n:03}" for n in range(1, 300, 2)} - {*record.conversation_ids, *extension.conversation_id})
    space.write("audit/mine.csv", f"conversation_id,verdict\n{unchosen},pass\n")
    summary = space.run().row("monthly_summary")
    assert (summary.audit_size, summary.audit_failures) == (100, sum(n.endswith("0") for n in record.conversation_ids))
    assert space.row("mode_rates", mode="rude").occurrences == space.row("mode_rates", mode="lost").occurrences > 0
    assert "30 of the 130" in space.row("alerts", code="audit_unfinished").message
    assert unchosen in space.row("alerts", code="audit_not_as_drawn").message


def test_a_frame_holds_the_last_half_of_each_ids_md5():
    ids = ["", "c1", "Ünï", "x" * 200]
    hashes = connect().execute(f"select {ID_HASH} from unnest(?) as ids(conversation_id)", [ids]).fetchall()
    assert hashes == [(int.from_bytes(hashlib.md5(each.encode()).digest()[8:], "little"),) for each in ids]
