"""Imports the bundle into a real Superset and reads it in Chromium: make test-superset"""

import os
import secrets
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.listeners import until
from tests.pages import chromium
from tests.postgres import free_port
from tests.support import cli

HERE = Path(__file__).parent


@pytest.fixture
def superset(tmp_path):
    assert cli("demo", tmp_path / "demo").exit_code == 0
    bundle, password, port = tmp_path / "dashboard.zip", secrets.token_hex(8), free_port()
    subprocess.run([sys.executable, HERE / "bundle.py", tmp_path / "demo" / "failcost.duckdb", bundle], check=True)
    environment = os.environ | {"SUPERSET_HOME": str(tmp_path), "SUPERSET_SECRET_KEY": secrets.token_hex(32)}
    program, options = os.environ["SUPERSET"], {"env": environment, "cwd": tmp_path}
    names = ["--username", "admin", "--firstname", "a", "--lastname", "b", "--email", "admin@example.com"]
    for command in (
        ["db", "upgrade"],
        ["fab", "create-admin", *names, "--password", password],
        ["init"],
        ["import-dashboards", "--path", bundle, "--username", "admin"],
    ):
        subprocess.run([program, *command], check=True, **options)
    with subprocess.Popen([program, "run", "--host", "127.0.0.1", "--port", str(port)], **options) as server:
        try:
            until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
            yield f"http://127.0.0.1:{port}", password
        finally:
            server.terminate()


def test_every_chart_draws_and_follows_a_new_publication(superset, tmp_path):
    (site, password), charts = superset, tomllib.loads((HERE / "dashboard.toml").read_text())["charts"]
    with chromium() as browser:
        tab, answers = browser.new_page(viewport={"width": 1400, "height": 3600}), []
        tab.route(lambda url: not url.startswith(site), lambda route: route.abort())
        tab.on("response", lambda reply: answers.append(reply) if "/chart/data" in reply.url else None)
        tab.goto(f"{site}/login/")
        tab.fill("#username", "admin")
        tab.fill("#password", password)
        tab.press("#password", "Enter")
        tab.wait_for_url("**/welcome/")

        def top_cost():
            answers.clear()
            tab.goto(f"{site}/superset/dashboard/failcost/")
            expect(tab.locator(".slice_container canvas, .slice_container tbody")).to_have_count(
                len(charts), timeout=90_000
            )
            results = [reply.json()["result"][0]["data"] for reply in answers]
            assert [len(rows) > 0 for rows in results] == [True] * len(charts)
            (ranking,) = (rows for rows in results if "cost_source" in rows[0])
            return ranking[0]["mode"], round(ranking[0]["cost"])

        try:
            assert top_cost() == ("expired_promo", 25189)
        finally:
            tab.wait_for_timeout(1500)
            tab.screenshot(path=tmp_path / "dashboard.png")
        costs = tmp_path / "demo" / "inputs" / "costs.csv"
        costs.write_text(costs.read_text().replace("expired_promo,40", "expired_promo,120"))
        assert cli("run", tmp_path / "demo").exit_code == 0
        assert top_cost() == ("expired_promo", 75567)
