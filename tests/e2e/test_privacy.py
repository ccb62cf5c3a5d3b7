"""What was said reaches the terminal and the drawn transcripts, and nothing else."""

import re

from tests.listeners import Webhook, listening
from tests.months import Months
from tests.support import cli

SAID = "my card number is 4111"
HEADER = "conversation_id,sent_at,role,text,intent\n"
GOOD = "".join(f"c{n},2026-06-{n + 1:02} 10:00,user,{SAID},billing\n" for n in range(20))


def holders(space):
    said = re.compile(rb"card.number.is.4111")
    return [path.name for path in space.root.rglob("*") if path.is_file() and said.search(path.read_bytes())]


def test_no_text_is_stored_published_or_sent(space, monkeypatch):
    space.configure('[notifications]\nurls = ["${HOOK}"]\n')
    with listening(Webhook) as hook:
        monkeypatch.setenv("HOOK", f"json://{hook.address}")
        for content in (
            f"{HEADER}{GOOD}c30,{SAID},user,hello,billing\n",
            f"{HEADER}{GOOD}c30,2026-06-30 10:00,user,hello, {SAID},billing\n",
            f"{HEADER}{GOOD}c30,2026-06-30 10:00,user,hello, {SAID},\n",
            f"{HEADER}{GOOD}c30,2026-06-30 10:00,user,hello, {SAID}\n",
            GOOD,
        ):
            space.write("messages.csv", content)
            cli("run", space.root)
            assert holders(space) == ["messages.csv"]
        space.write("messages.csv", HEADER + GOOD)
        space.write("routing_examples.csv", f"intent,text\nbilling,{SAID}\nreturns,send it back\n")
        assert cli("draw", "audit", space.root, "--month", "2026-06", "--format", "csv").exit_code == 0
        space.run()
    assert len(hook.received) >= 2
    assert "4111" not in str(hook.received)
    assert sorted(holders(space)) == ["2026-06.csv", "messages.csv", "routing_examples.csv", "transcripts.sqlite"]
    assert (space.root / "inputs/audit/2026-06.csv").stat().st_mode & 0o777 == 0o600

    (space.root / "inputs/audit/2026-06.csv").unlink()
    space.write("messages.csv", HEADER + "d1,2026-07-01 10:00,user,hello,billing\n")
    assert cli("forget", space.root, "--month", "2026-06", "--yes").exit_code == 0
    assert holders(space) == ["routing_examples.csv"]


def test_words_in_an_id_cell_reach_only_the_terminal(space, monkeypatch):
    space.configure('[notifications]\nurls = ["${HOOK}"]\n')
    Months().typical("2026-06").write(space)
    space.write("audit/more.csv", f"id,verdict,modes,reviewer\n{SAID},pass,x,first\n{SAID},pass,,second\n")
    with listening(Webhook) as hook:
        monkeypatch.setenv("HOOK", f"json://{hook.address}")
        space.run()
    assert "in no log, so left out (inputs/audit/more.csv)" in str(hook.received)
    assert SAID not in str(hook.received) + space.query("from alerts").to_csv()
    assert not [name for name in holders(space) if not name.endswith((".parquet", "more.csv", "warehouse.duckdb"))]
    assert SAID in " ".join(cli("check", space.root).stdout.split())
