import csv
from datetime import datetime

import duckdb
import openpyxl
import pandas as pd
import pytest

from failcost.publish.tables import TABLES
from tests.support import cli

TEXTS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "{=1+1}", "https://example.com", 'é, "b"\nc', "007"]


@pytest.fixture
def risky(published):
    with duckdb.connect(published.root / "failcost.duckdb") as connection:
        connection.execute("delete from alerts")
        connection.execute("insert into alerts select '2026-06-01', 'c', null, 'info', unnest(?)", [TEXTS])
    return published


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_every_table_is_written_with_its_figures(published, kind):
    assert cli("export", published.root, "--format", kind).exit_code == 0
    folder = published.root / "export"
    assert {path.name for path in folder.iterdir()} == {f"{name}.{kind}" for name in TABLES}
    written, table = getattr(pd, f"read_{kind}")(folder / f"mode_trends.{kind}"), published.query("from mode_trends")
    assert list(written) == list(table)
    assert (written["rate_change_low"] < 0).any()
    assert written["rate_change_low"].tolist() == pytest.approx(table["rate_change_low"].tolist(), nan_ok=True)


def test_csv_disarms_formulas(risky):
    cli("export", risky.root, "--table", "alerts")
    path = risky.root / "export" / "alerts.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfmonth,code")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row["message"] for row in csv.DictReader(file)] == [f"'{text}" for text in TEXTS[:5]] + TEXTS[5:]


def test_xlsx_keeps_types_and_text_stays_text(risky, tmp_path):
    cli("export", risky.root, "--format", "xlsx", "--output", tmp_path)
    book = openpyxl.load_workbook(tmp_path / "failcost.xlsx")
    assert book.sheetnames == list(TABLES)
    cells = book["alerts"]["E"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in TEXTS]
    assert [cell.value for cell in book["alerts"][2]][:3] == [datetime(2026, 6, 1), "c", None]
    assert book["monthly_summary"]["B2"].value == 60000


def test_what_export_refuses(published, new_space):
    assert "There is no table x" in cli("export", published.root, "--table", "x").stderr
    assert cli("export", published.root, "--output", published.root / "inputs" / "costs").exit_code == 2
    assert "Nothing is published" in cli("export", new_space().root).stderr
