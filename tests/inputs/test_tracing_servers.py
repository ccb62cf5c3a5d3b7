"""Pulls from a real Phoenix, and holds the other tools' mocks to their vendors' clients."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from failcost.sampling.transcripts import transcripts
from failcost.workspace.folder import Workspace
from tests.inputs.servers import direct, python_of, running
from tests.inputs.test_pulls import server  # noqa: F401
from tests.listeners import until
from tests.postgres import free_port

pytestmark = pytest.mark.services

# Its gRPC listener binds every interface, and no setting turns it off while spans may be written.
PHOENIX = """
from phoenix.server.grpc_server import GrpcServer

async def stay_closed(self):
    pass

GrpcServer.__aenter__ = stay_closed
from phoenix.server.main import main
main()
"""
START = datetime.now(UTC) - timedelta(days=40)  # Phoenix dates annotations by its own clock


@pytest.fixture(scope="module")
def phoenix(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("phoenix"), free_port()
    settings = {"HOST": "127.0.0.1", "PORT": port, "WORKING_DIR": folder, "ALLOWED_SANDBOX_PROVIDERS": "NONE"}
    settings |= dict.fromkeys(("TELEMETRY_ENABLED", "ALLOW_EXTERNAL_RESOURCES", "ENABLE_MCP_SERVER"), "false")
    environment = {f"PHOENIX_{name}": str(value) for name, value in settings.items()}
    address = f"http://127.0.0.1:{port}"
    with running(
        ["-c", PHOENIX, "serve"], folder, f"{address}/healthz", PHOENIX_DISABLE_AGENT_ASSISTANT="true", **environment
    ):
        yield address


def post(address, path, data):
    direct().post(f"{address}/v1/{path}", json={"data": data}).raise_for_status()


def send_chats(address, numbers):
    """Each has one turn of three spans, two hours after the one before."""
    spans = []
    for n in numbers:
        at, root = (START + timedelta(hours=2 * n)).isoformat(), f"{n:015x}0"
        shared = {"start_time": at, "end_time": at, "status_code": "OK"}
        said = {"session.id": f"Chat-{n}", "input.value": f"question {n}", "output.value": f"answer {n}"}
        parts = [("CHAIN", said), ("TOOL", {"input.value": "7", "output.value": "shipped"}), ("LLM", {})]
        for i, (kind, attributes) in enumerate(parts):
            ids = {
                "context": {"trace_id": f"{n + 1:032x}", "span_id": f"{n:015x}{i}"},
                "parent_id": root if i else None,
            }
            spans.append(shared | ids | {"name": kind.lower(), "span_kind": kind, "attributes": attributes})
    post(address, "projects/store/spans", spans)
    last = {"span_id": spans[-1]["context"]["span_id"]}
    until(
        lambda: (reply := direct().get(f"{address}/v1/projects/store/spans", params=last)).ok and reply.json()["data"]
    )


def annotate(address, kind, ids, name, by, **result):
    notes = [{f"{kind}_id": each, "name": name, "annotator_kind": by, "result": result} for each in ids]
    post(address, f"{kind}_annotations?sync=true", notes)


def test_phoenix(intake, phoenix):
    roots = [f"{n:015x}0" for n in range(350)]
    send_chats(phoenix, range(350))
    annotate(phoenix, "span", roots[:150], "helpful", "LLM", score=0.2)
    annotate(phoenix, "trace", [f"{201:032x}"], "toxic", "CODE", score=0.9)
    annotate(phoenix, "session", ["Chat-300"], "thumbs", "HUMAN", score=0)
    annotate(phoenix, "span", roots[:20], "verdict", "HUMAN", label="pass")
    pulled = f'format = "phoenix"\nserver = "{phoenix}"\nproject = "store"\nsince = {START.date()}\n'
    cutoffs = "cutoffs = { helpful.below = 0.5, toxic.above = 0.5, thumbs.below = 0.5 }\n"
    intake.configure(f"[inputs.messages]\n{pulled}[inputs.flags]\n{pulled}{cutoffs}[inputs.audit]\n{pulled}")

    def counts():
        flags = intake.load().rows("flags", "surface")
        chats = intake.rows("messages", "count(distinct conversation_id), count(*)")[0]
        return *chats, len(flags), set(flags), intake.rows("audit", "count(*), count_if(verdict = 'fail')")[0]

    assert counts() == (350, 1400, 152, {"helpful", "toxic", "thumbs"}, (20, 0))
    send_chats(phoenix, range(350, 400))
    annotate(phoenix, "span", roots[:50], "helpful", "LLM", score=0.9)
    annotate(phoenix, "span", roots[15:25], "verdict", "HUMAN", label="fail")
    assert counts()[:3] + counts()[4:] == (400, 1600, 102, (25, 10))
    assert intake.entries("messages")[0].rows < 400
    assert transcripts(intake.last["connection"], Workspace.open(intake.root), ["Chat-3"]) == {
        "Chat-3": "user: question 3\ntool_call: tool(7)\ntool_result: shipped\nassistant: answer 3"
    }

    intake.configure(f'[inputs.conversations]\nformat = "phoenix"\nurl = "{phoenix}/v1/projects/store/spans"')
    assert intake.load().rows("conversations", "count(distinct conversation_id)") == [400]
    intake.configure(f"[inputs.messages]\n{pulled.replace('store', 'absent')}")
    assert "404" in str(intake.refusal())


def test_each_mock_and_each_request_suit_the_vendors_client(intake, server):  # noqa: F811
    intake.load()
    ours = [(request.path, request.query) for request in server.received]
    server.received.clear()
    keys = {name: value for name, value in os.environ.items() if value.startswith("made-up")}
    script = Path(__file__).with_name("vendor_clients.py")
    command = [python_of("clients"), script, type(server.answer).__name__, server.address]
    done = subprocess.run(command, input=json.dumps(ours), env=keys, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= 12
    assert [(each.path, set(each.query)) for each in server.received] == [(path, set(query)) for path, query in ours]
