"""The report's time and size, and `failcost export` beside pandas: python -m tests.benchmarks.outputs"""

import subprocess
import sys
import tempfile
from pathlib import Path

from failcost.text.sql import literal
from tests.benchmarks.harness import Timing, failcost, report, time_process
from tests.pages import copy_of, grown
from tests.support import Space

# In a new process that has imported what a run has, so that the report's own imports and templates are counted.
RENDER = """
import datetime, sys, time, dbt.cli.main, duckdb, pandas
connection = duckdb.connect(sys.argv[1], read_only=True)
start = time.perf_counter()
from failcost.publish.report.page import render_report
page = render_report(connection, datetime.datetime.now())
print(time.perf_counter() - start, len(page.encode()))
"""
PANDAS = """
import sys, duckdb, pandas
connection, kind = duckdb.connect(sys.argv[1] + "/failcost.duckdb", read_only=True), sys.argv[2]
frames = {name: connection.table(name).df() for (name,) in connection.execute("show tables").fetchall()}
if kind == "xlsx":
    with pandas.ExcelWriter(sys.argv[1] + "/by_hand.xlsx") as book:
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name, index=False)
else:
    for name, frame in frames.items():
        getattr(frame, "to_" + kind)(f"{sys.argv[1]}/{name}.{kind}", index=False)
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        demo = Space(Path(folder, "demo"))
        subprocess.run(failcost("demo", demo.root), check=True, capture_output=True)
        roots = {"the demo": demo.root}
        for months, modes in ((36, 30), (300, 50)):
            root = roots[f"{months} months of {modes} modes"] = Path(folder, str(months))
            root.mkdir()
            with grown(copy_of(demo), months, modes) as tables:
                tables.execute(f"drop table names; attach {literal(root / 'failcost.duckdb')} as big")
                tables.execute("copy from database memory to big")

        for name, root in roots.items():
            command = [sys.executable, "-c", RENDER, root / "failcost.duckdb"]
            seconds, size = sorted(tuple(map(float, subprocess.check_output(command).split())) for _ in range(3))[1]
            report(f"Report, {name}: {size / 1e6:.2f} MB", Timing(seconds), target="1 s and 3 MB")
        for name, root in list(roots.items())[:2]:
            for kind in ("csv", "parquet", "xlsx"):
                ours = time_process(failcost("export", root, "--format", kind), 3)
                report(
                    f"Export as {kind}, {name}",
                    ours,
                    "pandas",
                    time_process([sys.executable, "-c", PANDAS, root, kind], 3),
                    "0.5",
                )


if __name__ == "__main__":
    main()
