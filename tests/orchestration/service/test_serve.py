"""One real `failcost serve`, taken through a month. The tests run in order."""

import json
import os
import signal
import socket
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from tests.listeners import Webhook, listening, until
from tests.months import Months
from tests.pages import chromium
from tests.postgres import free_port
from tests.support import Space, cli

pytestmark = pytest.mark.services

SETTINGS = '[service]\npoll_seconds = 2\nschedule = "* * * * *"\n[notifications]\nurls = ["${HOOK}"]\n'


@dataclass
class Served:
    space: Space
    process: psutil.Popen
    port: int
    hook: object

    def ask(self, query):
        body, headers = json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
        request = Request(f"http://127.0.0.1:{self.port}/graphql", body, headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return json.load(reply)["data"]

    def runs(self, marked):
        """The statuses, oldest first, of the runs whose tags or job mention `marked`."""
        found = self.ask("{runsOrError {... on Runs {results {status jobName tags {key}}}}}")["runsOrError"]
        return [run["status"] for run in reversed(found["results"]) if marked in json.dumps(run)]

    def titles(self):
        return [message["title"].partition(": ")[2] for message in self.hook.received]


@contextmanager
def serving(space):
    port = free_port()
    with listening(Webhook) as hook:
        command = [sys.executable, "-m", "failcost", "serve", space.root, "--port", str(port)]
        command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]  # as a script's background job starts
        process = psutil.Popen(command, env=os.environ | {"HOOK": f"json://{hook.address}/s3cretT0ken"})
        try:
            yield Served(space, process, port, hook)
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait(120)


def test_the_schedules_tick_alone_publishes_and_notifies(space):
    """The sensor acts on its second look at the inputs, which here is an hour away."""
    space.configure(SETTINGS.replace("poll_seconds = 2", "poll_seconds = 3600"))
    Months().typical("2026-01").add("2026-02", 500).write(space)
    with serving(space) as served:
        until(lambda: "SUCCESS" in served.runs("schedule_name"))
        assert served.runs("sensor_name") == []
        assert space.row("monthly_summary", month="2026-01").method == "measured"
        assert "January 2026" in (space.root / "report.html").read_text(encoding="utf-8")
        assert "audit_missing" in served.hook.received[0]["message"]


@pytest.fixture(scope="module")
def served(new_space):
    space = new_space()
    space.configure(SETTINGS)
    Months().typical("2026-01").write(space)
    (space.root / "inputs" / "audit.csv").rename(space.root / "late.csv")
    with serving(space) as started:
        yield started


def test_a_daemon_tick_publishes_the_month_and_sends_its_alert(served):
    until(lambda: served.runs("sensor_name") == ["SUCCESS"])
    assert served.space.row("monthly_summary").conversations == 2000
    assert "audit_missing" in served.hook.received[0]["message"]
    assert (served.space.root / "report.html").exists()


def test_a_tick_with_nothing_new_sends_nothing_again(served):
    until(lambda: "SUCCESS" in served.runs("schedule_name"))
    state = served.ask("{repositoriesOrError {... on RepositoryConnection {nodes {schedules {scheduleState {id}}}}}}")
    (schedule,) = state["repositoriesOrError"]["nodes"][0]["schedules"]
    served.ask(f'mutation {{stopRunningSchedule(id: "{schedule["scheduleState"]["id"]}") {{__typename}}}}')
    assert len(served.hook.received) == 1


def test_it_listens_on_loopback_alone_and_only_once(served):
    sockets = [each for child in served.process.children(recursive=True) for each in child.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert "already being served" in cli("serve", served.space.root, "--port", served.port).stderr


def test_a_bad_sheet_fails_once_and_is_reported_once(served):
    served.space.write("audit.csv", "conversation_id,verdict\nc1,perhaps\n")
    until(lambda: "a run failed" in served.titles())
    time.sleep(10)
    assert served.runs("sensor_name") == ["SUCCESS", "FAILURE"]
    assert served.titles().count("a run failed") == 1
    assert "\n\ninputs/audit.csv, row 2 cannot be used" in served.hook.received[-1]["message"]


def test_late_labels_are_published(served):
    (served.space.root / "late.csv").replace(served.space.root / "inputs" / "audit.csv")
    until(lambda: served.runs("sensor_name") == ["SUCCESS", "FAILURE", "SUCCESS"])
    assert served.space.row("monthly_summary").method == "measured"


def test_the_ui_materializes_one_asset_or_everything(served):
    database = served.space.root / "failcost.duckdb"
    before, messages = database.stat().st_mtime_ns, len(served.hook.received)
    with chromium() as browser:
        tab, site = browser.new_page(), f"http://127.0.0.1:{served.port}"
        tab.route(lambda url: not url.startswith(site), lambda route: route.abort())
        tab.goto(f"{site}/assets/publication")
        tab.get_by_text("Latest materialization").wait_for(timeout=60_000)
        tab.get_by_role("button", name="Materialize").first.click()
        tab.get_by_text("Launched run").wait_for()
        until(lambda: served.runs("__ASSET_JOB") == ["SUCCESS"])
        assert database.stat().st_mtime_ns > before
        before = database.stat().st_mtime_ns
        tab.goto(f"{site}/asset-groups")
        tab.get_by_role("button", name="Materialize all").click(timeout=60_000)
        tab.get_by_text("Launched run").wait_for()
        until(lambda: served.runs("__ASSET_JOB") == ["SUCCESS", "SUCCESS"])
    assert database.stat().st_mtime_ns > before
    assert len(served.hook.received) == messages


def test_it_stops_cleanly_in_the_middle_of_a_run(served):
    served.space.write("costs.csv", "mode,per_occurrence,source\nx,10,Finance\n")
    until(lambda: served.runs("sensor_name")[3:] == ["STARTED"])
    children = served.process.children(recursive=True)
    served.process.send_signal(signal.SIGTERM)
    assert served.process.wait(90) == 0
    assert [each for each in psutil.wait_procs(children, 2)[1] if each.status() != psutil.STATUS_ZOMBIE] == []
    socket.create_server(("127.0.0.1", served.port)).close()
    assert served.space.row("monthly_summary").method == "measured"
    files = [path for path in served.space.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cretT0ken" in path.read_bytes()]
