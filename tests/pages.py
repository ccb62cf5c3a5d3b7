"""Publications to render, and pages as their readers see them."""

import os
import re
import shutil
from contextlib import contextmanager
from datetime import datetime
from html import unescape
from types import SimpleNamespace

import duckdb

from failcost.publish.report.page import render_report
from failcost.publish.tables import TABLES
from failcost.text.sql import identifier, literal

HOSTILE = "</text></svg><script>alert(1)</script><img src=x onerror=alert(1)> {{7*7}} $x$ \u202e" + "W" * 150


def copy_of(space):
    """The published tables in memory, free to change."""
    connection = duckdb.connect()
    connection.execute(f"attach {literal(space.root / 'failcost.duckdb')} as published (read_only)")
    connection.execute("copy from database published to memory; detach published")
    return connection


def having(column):
    return [table.name for table in TABLES.values() if column in {field.name for field in table.fields}]


def up_to(connection, month):
    for table in having("month"):
        connection.execute(f"delete from {table} where month > '{month}-01'")
    return connection


def grown(connection, months, modes):
    """The latest month, repeated over so many months and modes."""
    connection.execute(
        """
        create table names as select row_number() over (order by mode) - 1 as n, mode
        from mode_rates where month = (select max(month) from mode_rates)
    """
    )
    (latest,) = connection.execute("select max(month) from monthly_summary").fetchall()[0]
    for table in having("month"):
        connection.execute(f"""
            create or replace table {table} as
            select latest.* replace ((month - to_months(back::int))::date as month)
            from {table} as latest, range({months}) as months(back) where month = '{latest}'
        """)
    for table in having("mode"):
        connection.execute(f"""
            create or replace table {table} as
            select rows.* replace (rows.mode || '_' || copy as mode)
            from {table} as rows join names using (mode)
            join range({modes}) as copies(copy) on copy % (select count(*) from names) = n
        """)
    return connection


def hostile(connection):
    """Every column that holds users' text starts with markup."""
    text = ["mode", "intent", "cost_source", "signed_by", "consequence", "level", "message", "reason", "system"]
    text += ["other_system", "cheaper_below", "true_intent", "predicted_intent", "evaluation", "scenario", "surface"]
    text += ["conversation_id", "description", "judge", "segment", "value", "command"]
    for column in text:
        for table in having(column):
            name = identifier(column)
            connection.execute(f"update {table} set {name} = {literal(HOSTILE)} || {name} where {name} != 'any'")
    return connection


def page(connection, descriptions=None):
    declared = [SimpleNamespace(mode=mode, description=text) for mode, text in (descriptions or {}).items()]
    return render_report(connection, datetime(2027, 1, 1), declared)


def words(html, part=None):
    """The text of a page, or of the element with that id."""
    html = re.sub(r"<style>.*?</style>", "", html, flags=re.S)
    if part:
        html = re.search(rf'<(\w+) id="{part}".*?</\1>', html, flags=re.S)[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, chromium_sandbox=not is_root)
        yield browser
        browser.close()


def accessibility_faults(tab):
    """By axe-core's default rules: WCAG 2 at levels A and AA, and its best practices."""
    from axe_playwright_python.sync_playwright import Axe

    return [(each["id"], each["nodes"][0]["html"][:120]) for each in Axe().run(tab).response["violations"]]
