"""A draw runs the job first, unless the only news is the blank sheets of earlier draws."""

import pandas as pd

from tests.benchmarks.traffic import write_months
from tests.support import cli


def test_further_draws_need_no_run_until_an_input_changes(space):
    def runs(arm, size):
        result = cli("draw", arm, space.root, "--month", "2000-01", "--size", size, "--format", "csv")
        assert result.exit_code == 0, result.output
        return "Published" in result.output

    write_months(space.root, [0], 2000)
    for sheet in space.root.glob("inputs/[ac][uo]d*/*"):
        sheet.unlink()
    assert [runs("audit", 10), runs("coding", 50), runs("audit", 15), runs("audit", 15)] == [True, False, False, False]
    first, second = (pd.read_csv(space.root / f"inputs/audit/{name}.csv") for name in ("2000-01", "2000-01-2"))
    assert (len(first), len(second), len({*first["conversation_id"], *second["conversation_id"]})) == (10, 5, 15)
    space.write("audit/2000-01.csv", first.assign(verdict="pass"))
    assert runs("audit", 20)
