"""Each export reader beside pandas, which only parses the file: python -m tests.benchmarks.exports"""

import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from tests.benchmarks.harness import report, time_process
from tests.landing import stored_catalog

LAND = "import sys, tests.landing; tests.landing.land(sys.argv[1])"
OTLP_SPAN = """{
    traceId: trace, spanId: trace[:16], name: 'chat', startTimeUnixNano: epoch_ns(t)::varchar,
    attributes: [{key: 'gen_ai.conversation.id', value: {stringValue: chat}}]
}"""
CHOICE = "{from_name: 'verdict', to_name: 'text', type: 'choices', value: {choices: ['pass']}}"
EXPORTS = {
    "langfuse": ("conversations", "trace as id, chat as sessionId, iso as timestamp, said as input, said as output"),
    "phoenix": (
        "conversations",
        "{trace_id: trace, span_id: trace[:16]} as context, null as parent_id, iso as start_time, "
        "{'session.id': chat, 'input.value': said} as attributes",
    ),
    "langsmith": (
        "conversations",
        "trace as id, trace as trace_id, 'project' as session_id, iso as start_time, true as is_root, "
        "{input: said} as inputs, {metadata: {thread_id: chat}} as extra",
    ),
    "opentelemetry": ("conversations", f"[{{scopeSpans: [{{spans: [{OTLP_SPAN}]}}]}}] as resourceSpans"),
    "zendesk": ("handoffs", "n as id, chat as external_id, iso as created_at, 'solved' as status, said as subject"),
    "intercom": ("conversations", "chat as id, epoch(t)::bigint as created_at, {body: said} as source"),
    "label_studio": (
        "audit",
        f"n as id, {{conversation_id: trace, text: said}} as data, "
        f"[{{completed_by: 1, result: [{CHOICE}]}}] as annotations",
    ),
}


def measure(root, tool, rows):
    name, columns = EXPORTS[tool]
    (root / "inputs").mkdir()
    link = 'link = { field = "external_id" }' if tool == "zendesk" else ""
    (root / "failcost.toml").write_text(f'[inputs.{name}]\nformat = "{tool}"\n{link}')
    file = root / "inputs" / f"{name}.jsonl"
    duckdb.execute(f"""
        copy (select {columns} from (
            select n, md5(n::varchar) as trace, 'chat-' || n // 4 as chat, 'Where is order ' || n || '?' as said,
                timestamp '2026-06-01' + to_seconds(n) as t, strftime(t, '%xT%XZ') as iso
            from range({rows}) as each(n)
        )) to '{file}'
    """)
    ours = time_process([sys.executable, "-c", LAND, root], 1, lambda: shutil.rmtree(root / ".failcost", True))
    assert stored_catalog(root).history(name).present_sources[0].rows >= rows / 4
    parse = [sys.executable, "-c", "import pandas, sys; pandas.read_json(sys.argv[1], lines=True)", file]
    report(f"{tool}, {rows:,} rows", ours, "pandas.read_json", time_process(parse))


if __name__ == "__main__":
    for tool in EXPORTS:
        for rows in (1000, 50_000 if tool == "label_studio" else 500_000):
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), tool, rows)
