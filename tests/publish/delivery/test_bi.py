import json
import subprocess
import sys
from pathlib import Path

import pytest

from failcost.publish.tables import TABLES
from tests.months import Months
from tests.publish.delivery.queries import documented_queries

HOLD_OPEN = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1], read_only=True)
for _ in sys.stdin:
    print(connection.execute("select count(*) from monthly_summary").fetchall()[0][0], flush=True)
"""
OLD_CLIENT = """
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb
connection = duckdb.connect(sys.argv[2], read_only=True)
print(json.dumps([duckdb.__version__, [len(connection.execute(query).fetchall()) for query in json.load(sys.stdin)]]))
"""
COMMENTED = "from duckdb_columns() where not internal and comment != ''"


def test_every_table_and_column_has_a_comment(demo):
    assert set(demo.query("from duckdb_tables() where comment != ''")["table_name"]) == set(TABLES)
    assert len(demo.query(COMMENTED)) == len(
        demo.query("from duckdb_columns() where not internal and schema_name = 'main'")
    )


def test_the_ten_documented_queries_find_rows(demo):
    results = [demo.query(query) for query in documented_queries()]
    assert [len(rows) > 0 for rows in results] == [True] * 10
    assert results[0]["mode"].tolist() == ["expired_promo", "wrong_size_advice", "re_asks", "preamble"]


def test_a_connected_reader_does_not_block_a_run(space):
    months = Months().add("2026-01", 31)
    published = months.write(space).run()
    months.add("2026-02", 28).write(space)
    command = [sys.executable, "-c", HOLD_OPEN, published.root / "failcost.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
        print(file=reader.stdin, flush=True)
        assert reader.stdout.readline() == "1\n"
        published.run()
        assert reader.communicate("\n")[0] == "1\n"
    assert published.row("monthly_summary", month="2026-02").conversations == 28


@pytest.mark.services
@pytest.mark.parametrize("version", ["1.1.3", "1.4.1"])
def test_a_1_x_client_reads_every_table_and_comment(demo, tmp_path, version):
    uv = Path(sys.executable).with_name("uv")
    install = ["pip", "install", "--quiet", "--python", sys.executable, "--target", tmp_path, f"duckdb=={version}"]
    subprocess.run([uv, *install], check=True)
    queries = [*(f"from {name}" for name in TABLES), COMMENTED, *documented_queries()]
    command = [sys.executable, "-c", OLD_CLIENT, tmp_path, demo.root / "failcost.duckdb"]
    answer = subprocess.run(command, input=json.dumps(queries), stdout=subprocess.PIPE, text=True, check=True).stdout
    assert json.loads(answer) == [version, [len(demo.query(query)) for query in queries]]
