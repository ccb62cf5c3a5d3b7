"""`history`, `undo`, `forget` and `draw`, through the command line."""

import re

from tests.history.files import ids, log
from tests.support import cli

JUNE = ids(6, 560)


def test_a_question_its_answer_and_its_undo(space):
    space.write("conversations.csv", log(JUNE))
    space.run().write("conversations.csv", log(JUNE[::20]))
    for command in ("check", "run"):
        asked = cli(command, space.root)
        assert asked.exit_code == 1
        assert "2026-06: 532 of its 560 rows are missing. keep gives 560 rows from this file" in asked.output
    assert "Withdrew 532 rows" in cli("run", space.root, "--missing-rows", "withdraw").stderr
    assert space.row("monthly_summary").conversations == 28
    assert cli("undo", space.root, 2).exit_code == 0
    assert space.row("monthly_summary").conversations == 560

    lines = [re.split(r"\s\s+", line.strip())[2:] for line in cli("history", space.root).output.splitlines()[2:]]
    assert lines == [
        ["conversations", "inputs/conversations.csv", "added", "560"],
        ["conversations", "inputs/conversations.csv", "edited", "532", "answered withdraw in 2026-06; taken back by 3"],
        ["undo 2"],
    ]
    assert "was taken back by version 3" in cli("undo", space.root, 2).stderr
    assert "There is no version 9" in cli("undo", space.root, 9).stderr


def test_a_filled_sheet_that_was_moved_away_survives_a_larger_draw(space, tmp_path):
    space.write("conversations.csv", log(JUNE))
    draw = ["draw", "audit", space.root, "--month", "2026-06", "--format", "csv", "--size"]
    assert cli(*draw, 200).exit_code == 0
    first = space.root / "inputs/audit/2026-06.csv"
    header, *rows = first.read_text(encoding="utf-8-sig").splitlines()
    first.write_text("\n".join([header, *(row.replace(",", ",pass", 1) for row in rows)]))
    space.run()
    first.rename(tmp_path / "done.csv")
    assert "Wrote 50 rows" in cli(*draw, 250).output
    assert [path.name for path in first.parent.iterdir()] == ["2026-06-2.csv"]
    assert space.run().row("monthly_summary").audit_size == 200


def test_forget_shows_what_it_erases_and_erases_nothing_without_a_yes(intake):
    intake.write("conversations.csv", log(JUNE))
    intake.load().write("conversations.csv", log(ids(7, 10)))
    catalog = intake.load().root / ".failcost/catalog.json"
    before, done = catalog.read_bytes(), cli("forget", intake.root, "--month", "2026-06")
    assert "This erases 2026-06 and its draws for good: 560 rows of conversations.\nErase them?" in done.stdout
    assert (done.exit_code, catalog.read_bytes()) == (1, before)
