"""A ticket's newest version counts, even where it is left out."""

import json

import pytest

from failcost.orchestration.dry_run import dry_run
from failcost.workspace.folder import Workspace
from tests.inputs.intake import offers

HEADER = "ticket_id,conversation_id,created_at,updated_at,resolved_by\n"
JUNE = HEADER + "".join(f"{n},c{n},2026-06-01,2026-06-01,agent\n" for n in range(3))


def handoffs(intake):
    intake.write("conversations.csv", "conversation_id,started_at\n" + "".join(f"c{n},2026-06-01\n" for n in range(3)))
    found = next(each for each in dry_run(Workspace.open(intake.root)).findings if each.schema.name == "handoffs")
    assert found.faults == []
    return found.ids


@pytest.mark.parametrize(
    ("setting", "newer", "count"),
    [
        ('drop.resolved_by = "bot"', "0,c0,2026-06-01,2026-07-02,bot", 2),
        ('keep.resolved_by = "agent"', "0,c0,2026-06-01,2026-07-02,bot", 2),
        ('link.field = "conversation_id"', "0,,2026-06-01,2026-07-02,agent", 2),
        ('drop.conversation_id = ""', "0,,2026-06-01,2026-07-02,agent", 2),
        ('drop.resolved_by = "bot"\ndate_order = "day_first"', "0,c0,01/06/2026,02/07/2026,bot", 2),
        ('drop.resolved_by = "bot"', "0,c0,01/06/2026,13/07/2026,bot", 2),
        ('drop.resolved_by = "bot"', "0,c0,2026-06-01,2026-05-02,bot", 3),  # an older version
        ('drop.resolved_by = "bot"', "9,c0,2026-06-02,2026-07-02,bot", 3),  # another ticket
        ('drop.resolved_by = "bot"', "9,c0,soon,never,bot", 3),  # a faulty row
    ],
)
def test_a_version_that_is_left_out_overrules_an_older_one(intake, setting, newer, count):
    intake.configure(f'[inputs.handoffs]\nrows_are = "versions"\n{setting}')
    intake.write("handoffs/june.csv", JUNE)
    intake.write("handoffs/july.csv", f"{HEADER}{newer}\n")
    assert handoffs(intake) == count


def test_a_ticket_that_is_left_out_does_not_overrule_a_handoff_that_names_no_ticket(intake):
    intake.configure('[[inputs.handoffs.sources]]\npath = "inputs/handoffs/desk*"\ndrop.resolved_by = "bot"')
    intake.write("handoffs/log.csv", "conversation_id,updated_at\nc0,2026-06-01\n")
    intake.write("handoffs/desk.csv", f"{HEADER}0,c0,2026-06-01,2026-07-02,bot\n1,c1,2026-06-01,2026-07-02,agent\n")
    assert handoffs(intake) == 2


def test_a_later_event_is_told_from_a_correction_only_by_asking(intake):
    header = "ticket_id,conversation_id,updated_at,event\n"
    intake.write("handoffs/1.csv", header + "0,c0,2026-06-01,escalated\n1,c1,2026-06-01,escalated\n")
    intake.write("handoffs/2.csv", header + "9,c2,2026-06-02,closed\n")
    intake.configure(settings := '[inputs.handoffs]\nkeep.event = "escalated"\n')
    assert handoffs(intake) == 2
    error = intake.refusal("handoffs/3.csv", header + "0,c0,2026-06-03,closed\n")
    assert ("the handoffs are 1." in str(error), "they are 2." in str(error)) == (True, True)
    intake.configure(settings + 'rows_are = "events"')
    assert handoffs(intake) == 2


@pytest.mark.parametrize(("column", "setting"), [("handed_off", ""), ("is_real", 'drop.is_real = "no"')])
def test_versions_that_disagree_and_have_no_order_stop_the_run(intake, column, setting):
    intake.configure(f"[inputs.handoffs]\n{setting}")
    intake.write("handoffs/1.csv", f"ticket_id,conversation_id,{column}\n0,c0,yes\n1,c1,yes\n")
    error = intake.refusal("handoffs/2.csv", f"ticket_id,conversation_id,{column}\n0,c0,no\n1,c1,yes\n")
    assert "2.csv: ticket 0 is no handoff here and is one in inputs/handoffs/1.csv" in str(error)
    intake.configure(f'[inputs.handoffs]\nrows_are = "events"\n{setting}')
    assert handoffs(intake) == 2


def test_with_a_filter_the_columns_that_order_versions_are_asked_for(intake):
    intake.configure('[inputs.handoffs]\ndrop.status = "spam"')
    sheet = "Ticket,conversation_id,Updated,status\n7,c0,2026-06-01,open\n8,c1,2026-06-02,open\n"
    error = intake.refusal("handoffs.csv", sheet)
    assert [answers[0].split(":")[0] for answers in offers(error)] == ["It is 'Updated'", "It is 'Ticket'"]


def test_a_run_counts_by_the_answer_and_again_when_it_changes(space):
    space.write("conversations.csv", "conversation_id,started_at\n" + "".join(f"c{n},2026-06-01\n" for n in range(3)))
    space.write("handoffs.csv", f"{JUNE}0,c0,2026-06-01,2026-07-02,bot\n")
    for rows_are, count in (("events", 3), ("versions", 2)):
        space.configure(f'[inputs.handoffs]\ndrop.resolved_by = "bot"\nrows_are = "{rows_are}"')
        space.run()
        assert space.row("monthly_summary").handoffs == count


def test_a_file_in_which_the_bot_solved_everything_is_asked_about(intake):
    intake.configure('[inputs.handoffs]\nrows_are = "versions"')
    intake.write("handoffs/june.csv", JUNE)
    error = intake.refusal("handoffs/july.csv", f"{HEADER}0,c0,2026-06-01,2026-07-02,bot\n")
    assert offers(error) == [["Those where 'resolved_by' is not 'bot': 0 of 1 count", "Every row: 1 of 1 count"]]
    assert handoffs(intake.answer(error, "Those")) == 2


def test_a_deleted_zendesk_ticket_may_have_lost_its_link(intake):
    intake.configure('[inputs.handoffs]\nformat = "zendesk"\nrows_are = "versions"\nlink = { field = "external_id" }')
    at = "2026-06-01T10:00:00Z"
    old = [{"id": n, "external_id": f"c{n}", "created_at": at, "updated_at": at, "status": "open"} for n in range(3)]
    new = old[0] | {"external_id": None, "updated_at": "2026-07-02T10:00:00Z", "status": "deleted"}
    intake.write("handoffs/1.json", json.dumps({"tickets": old}))
    intake.write("handoffs/2.json", json.dumps({"tickets": [new]}))
    assert handoffs(intake) == 2
