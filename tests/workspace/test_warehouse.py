from unittest.mock import Mock

import pytest

from failcost.workspace.warehouse import connect, limit_memory


def limit_gb(connection):
    return connection.execute("select parse_formatted_bytes(current_setting('memory_limit')) / 1e9").fetchone()[0]


def test_a_limit_that_is_set_holds_and_the_default_does_not_shrink_when_it_is_applied_again():
    connection = connect()
    limit_memory(connection, None)
    default = limit_gb(connection)
    limit_memory(connection, 0.5)
    assert limit_gb(connection) == pytest.approx(0.5, rel=0.01)
    limit_memory(connection, None)
    assert limit_gb(connection) == default


@pytest.mark.parametrize(("machine_gb", "expected_gb"), [(1, 0.2), (4, 2.6), (20, 16)])
def test_a_small_machine_keeps_room_for_python(machine_gb, expected_gb):
    connection = Mock()
    connection.execute().fetchall.return_value = [(0.8 * machine_gb,)]
    limit_memory(connection, None)
    assert float(connection.execute.call_args.args[0].split("'")[1].removesuffix("GB")) == pytest.approx(expected_gb)
