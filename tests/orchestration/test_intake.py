from tests.months import Months
from tests.support import cli


def test_check_and_run_agree_that_unread_rows_need_not_match(space):
    Months().typical("2026-01").write(space)
    space.write("audit/next.csv", "conversation_id,verdict\n" + "".join(f"unlogged{n},\n" for n in range(300)))
    assert [cli(command, space.root).exit_code for command in ("check", "run")] == [0, 0]
    space.write("audit/next.csv", "conversation_id,verdict\n" + "".join(f"unlogged{n},pass\n" for n in range(300)))
    for command in ("check", "run"):
        result = cli(command, space.root)
        assert (result.exit_code, "300 of 500 audit ids match no" in " ".join(result.output.split())) == (1, True)
