"""Each pull of traffic, beside a loop that only fetches the pages: python -m tests.benchmarks.pulls [SPANS ...]

The servers answer on loopback with pages that are ready, so only the clients are timed.
"""

import json
import os
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.benchmarks.harness import report, time_process
from tests.inputs.servers import Reply, serving
from tests.inputs.tracing_tools import PROJECT, Langfuse, LangSmith
from tests.landing import stored_catalog

PAGE = 1000
LAND = "import sys, tests.landing; tests.landing.land(sys.argv[1])"
FETCH = """
import sys, pandas, requests
session, records, cursor = requests.Session(), [], 0
while cursor is not None:
    page = session.get(sys.argv[1], params={"cursor": cursor}).json()
    records, cursor = records + page.get("data", page.get("items")), page["next_cursor"]
pandas.DataFrame(records).to_pickle(sys.argv[2])
"""
KEYS = ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY", "LANGSMITH_API_KEY", "PHOENIX_API_KEY")


class Phoenix:
    def __init__(self):
        self.spans = []

    def turn(self, chat, at, said):
        trace = f"{len(self.spans):032x}"
        root = {"context": {"trace_id": trace, "span_id": trace[16:]}, "parent_id": None, "start_time": f"{at}Z"}
        root |= {"span_kind": "CHAIN", "attributes": {"session.id": chat, "input.value": said, "output.value": "Yes"}}
        tool = {"context": {"trace_id": trace, "span_id": f"f{trace[17:]}"}, "parent_id": trace[16:]}
        self.spans += [root | tool | {"span_kind": "TOOL", "attributes": {"input.value": '{"order": 7}'}}, root]


def measure(root, tool, spans):
    name, start = type(tool).__name__, datetime.now(UTC).replace(tzinfo=None) - timedelta(days=30)
    for turn in range(spans // 2):
        tool.turn(f"chat-{turn // 4}", (start + timedelta(seconds=turn)).isoformat(), f"Where is order {turn}?")
    key = "items" if isinstance(tool, LangSmith) else "data"
    pages = {
        str(n): json.dumps({key: tool.spans[n : n + PAGE], "next_cursor": str(n + PAGE) if n + PAGE < spans else None})
        for n in range(0, spans, PAGE)
    }
    with serving(lambda request: Reply(pages[request.query.get("cursor", "0")].encode())) as server:
        project = "" if isinstance(tool, Langfuse) else f'project = "{PROJECT}"'
        (root / "inputs").mkdir()
        (root / "failcost.toml").write_text(
            f'[inputs.messages]\nformat = "{name.lower()}"\nserver = "{server.address}"\n'
            f"since = {start.date()}\n{project}"
        )
        ours = time_process([sys.executable, "-c", LAND, root])
        script = time_process([sys.executable, "-c", FETCH, server.address, root / "by_hand.pickle"])
    assert stored_catalog(root).history("messages").present_sources[0].rows >= spans
    report(f"pulling {spans:,} spans from {name}", ours, "requests and pandas", script)


if __name__ == "__main__":
    os.environ |= dict.fromkeys(KEYS, "made-up") | {"no_proxy": "127.0.0.1"}
    for size in map(int, sys.argv[1:] or [2000, 200_000]):
        for kind in (Langfuse, Phoenix, LangSmith):
            with tempfile.TemporaryDirectory() as scratch:
                measure(Path(scratch), kind(), size)
