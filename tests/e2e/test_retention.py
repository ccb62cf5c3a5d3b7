"""Files come and go over several publications."""

import pandas as pd

from tests.landing import stored_catalog
from tests.months import Months
from tests.support import cli


def test_kept_restated_and_forgotten(space):
    months = Months().typical("2026-06")
    june = {name: len(rows) for name, rows in months.rows.items()}
    files = {}
    for name, rows in months.typical("2026-07").rows.items():
        files[name] = space.write(f"{name}/june.csv", pd.DataFrame(rows[: june[name]]))
        space.write(f"{name}/july.csv", pd.DataFrame(rows[june[name] :]))
    space.run()
    figures = "select * exclude (published_at) from monthly_summary"
    first = space.query(figures)
    assert space.query("from restatements").empty

    # June's logs rotate away, and one of its verdicts is corrected.
    for name in ("conversations", "flags", "handoffs", "coding"):
        files[name].unlink()
    files["audit"].write_text(files["audit"].read_text().replace("pass", "fail", 1))
    assert "Kept 2,000 earlier rows no longer in inputs/conversations/june.csv" in cli("run", space.root).output
    counts = ["conversations", "nominated", "handoffs", "coded_reads"]
    assert space.query(figures)[counts].equals(first[counts])
    change = space.row("restatements", month="2026-06", column_name="audit_failures")
    assert (change.was, change.now) == (12, 13)
    assert change.published_at == space.row("monthly_summary", month="2026-06").published_at
    assert space.query("select distinct month::varchar from restatements").values.tolist() == [["2026-06-01"]]

    refused = cli("forget", space.root, "--month", "2026-06")
    assert (refused.exit_code, "2026-06 is still in inputs/audit/june.csv." in refused.output) == (1, True)
    assert "Nothing is stored of inputs/x.csv" in cli("forget", space.root, "--file", "inputs/x.csv").output
    assert cli("forget", space.root).exit_code == 2
    assert cli("forget", space.root, "--file", "inputs/handoffs/june.csv", "--yes").exit_code == 0
    assert pd.isna(space.row("monthly_summary", month="2026-06").handoffs)

    files["audit"].unlink()
    (space.root / "failcost.duckdb").unlink()  # the history does not depend on it
    assert cli("forget", space.root, "--month", "2026-06", "--yes").exit_code == 0
    assert space.query(figures).astype(str).values.tolist() == first[1:].astype(str).values.tolist()
    history = space.query(
        "select was, now from restatements where column_name = 'audit_failures' order by published_at"
    )
    assert history.fillna(-1).values.tolist() == [[12, 13], [13, -1]]
    assert [each.source for each in stored_catalog(space.root).history("audit").sources.values()] == [
        "inputs/audit/july.csv"
    ]
    stored = b"".join(path.read_bytes() for path in (space.root / ".failcost/landed").rglob("*.parquet"))
    assert (b"c3999" in stored, b"c1999" in stored) == (True, False)
