import pytest

from failcost.workspace.warehouse import connect, limit_memory


def limit_gb(connection):
    return connection.execute("select parse_formatted_bytes(current_setting('memory_limit')) / 1e9").fetchone()[0]


def test_memory_is_left_for_python_unless_a_limit_is_set():
    connection = connect()
    duckdbs_own = limit_gb(connection)
    limit_memory(connection, 0.5)
    assert limit_gb(connection) == pytest.approx(0.5, rel=0.01)
    for _ in range(2):  # dbt opens the database that a run has open, and must not lower the limit again
        limit_memory(connection, None)
        assert limit_gb(connection) == pytest.approx(max(duckdbs_own - 1.2, duckdbs_own / 4), abs=0.15)
