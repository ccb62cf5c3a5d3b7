"""A history that is lost, old or cut short is never taken for a smaller one."""

import shutil

import pytest

from failcost.errors import FailcostError
from tests.history.files import count, ids, log, sheet
from tests.months import Months
from tests.support import cli

JUNE = ids(6, 60)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def files(root):
    return {path: path.read_bytes() for path in [*root.glob(".failcost/landed/*/*"), root / "failcost.duckdb"]}


def test_a_lost_an_old_or_a_cut_catalog_stops_the_run(space, tmp_path):
    private, catalog = space.root / ".failcost", space.root / ".failcost/catalog.json"
    Months().add("2026-05", 31).write(space).run()
    shutil.copytree(private, tmp_path / "old")
    (space.root / "inputs/conversations.csv").unlink()
    june = space.write("conversations/june.csv", log(JUNE))
    space.run()
    june.unlink()
    before, whole = files(space.root), catalog.read_bytes()

    def refusal():
        results = [cli(command, space.root) for command in ("run", "check")]
        assert [result.exit_code for result in results] == [1, 1]
        return results[0].stderr

    cut_short(catalog)
    assert "catalog.json is cut short or damaged" in refusal()
    catalog.unlink()
    assert "catalog.json is missing" in refusal()
    assert files(space.root) == before
    catalog.write_bytes(whole)

    private.rename(tmp_path / "new")
    assert ".failcost is missing" in refusal()
    assert not private.exists()
    (tmp_path / "old").rename(private)
    assert "is older than failcost.duckdb, or belongs to another workspace. It lacks 2026-06." in refusal()
    shutil.rmtree(private)
    (tmp_path / "new").rename(private)
    assert space.run().query("select conversations from monthly_summary").values.tolist() == [[31], [60]]


def test_a_cut_piece_is_landed_again_while_its_source_holds_its_rows(intake):
    intake.write("conversations.csv", log(JUNE))
    intake.write("audit.csv", sheet(JUNE[:30]))
    intake.load().write("audit.csv", sheet(JUNE[:40]))
    versions = intake.load().last["catalog"].last_number
    for name in ("conversations", "audit"):
        cut_short(intake.root / ".failcost/landed" / intake.pieces(name)[0].file)
    assert (count(intake.load(), "conversations"), count(intake, "audit")) == (60, 40)
    assert intake.last["catalog"].last_number == versions


def test_a_cut_piece_that_no_source_holds_is_named_and_can_be_forgotten(intake):
    intake.write("conversations.csv", log(JUNE))
    intake.load().write("conversations.csv", log(ids(7, 10)))
    kept = next(piece for piece in intake.load().pieces("conversations") if piece.state == "kept")
    cut_short(intake.root / ".failcost/landed" / kept.file)
    with pytest.raises(FailcostError, match=f"{kept.file} is missing or cut short. It held 60 rows"):
        intake.load()
    assert count(intake.load(forget_file="inputs/conversations.csv"), "conversations") == 10


def test_a_lost_frame_is_found_by_check_and_its_remedy_works(space, tmp_path):
    space.write("conversations/may.csv", log(ids(5, 60)))
    june = [space.write("conversations/june.csv", log(JUNE)), space.write("audit/june.csv", sheet(JUNE[::2]))]
    assert cli("draw", "audit", space.root, "--month", "2026-05", "--size", 10).exit_code == 0
    drawn, of_sheet = sorted(space.root.glob(".failcost/draws/*.parquet"))
    whole = drawn.read_bytes()
    cut_short(drawn)
    assert drawn.name in cli("check", space.root).stdout
    drawn.write_bytes(whole)
    of_sheet.unlink()
    space.write("costs.csv", "mode,per_occurrence\nx,4\n")
    assert of_sheet.name in cli("check", space.root).stdout

    moved = [path.rename(tmp_path / str(number)) for number, path in enumerate(june)]
    assert cli("forget", space.root, "--month", "2026-06", "--yes").exit_code == 0
    for path, place in zip(moved, june, strict=True):
        path.rename(place)
    assert space.run().row("monthly_summary", month="2026-06").audit_size == 30
