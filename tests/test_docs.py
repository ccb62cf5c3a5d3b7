"""The manual says what the product does."""

import re
import shlex
import shutil

import pandas as pd
import pytest

from failcost.settings import AlertThresholds, Plan, Resources
from tests.reference_pages import PAGES
from tests.support import REPOSITORY, Space, cli, public_data

MANUAL = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_reference_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == PAGES[path](), "run: python -m tests.reference_pages"


def test_every_link_leads_somewhere():
    links = [(page, link) for page in MANUAL for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_link_to_a_section_finds_it():
    def sections(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (target or page.name), section)
        for page in MANUAL
        for target, section in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, section) for page, section in links if section not in sections(page)] == []


def test_the_settings_page_has_every_limit():
    page = (REPOSITORY / "docs" / "settings.md").read_text()
    for key, section in (("thresholds", AlertThresholds), ("plan", Plan), ("resources", Resources)):
        for name, default in section().model_dump().items():
            assert f"`{key}.{name}` | " + ("" if default is None else f"`{default:g}`") in page


def test_the_commands_and_python_examples_run(demo, tmp_path, monkeypatch, capsys):
    shutil.copytree(demo.root, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    lines = [
        line
        for page in ("README.md", "docs/monthly-loop.md", "docs/judges.md")
        for block in blocks(page, "sh")
        for line in block.splitlines()
    ]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("failcost ") and " demo" in line
    ]
    assert len(commands) >= 5
    for command in (each for each in commands if each[0] != "review"):  # it serves until it is stopped
        result = cli(*command)
        assert result.exit_code == 0, (command, result.output)
    for example in blocks("docs/python.md", "python"):
        exec(example, {})
    assert "8% fail; $11,520" in capsys.readouterr().out


def test_the_tutorial_leads_from_a_real_export_to_a_decision(tmp_path, monkeypatch):
    export, root, page = public_data("exports") / "phoenix/ui.jsonl", tmp_path / "support", "docs/tutorial.md"
    monkeypatch.chdir(tmp_path)
    for line in (line for block in blocks(page, "sh") for line in block.splitlines()):
        command = shlex.split(line)[1:]
        if command[0] == "review":  # the worksheet stands in for the page
            sheet = next(root.glob("inputs/audit/*.xlsx"))
            rows = pd.read_excel(sheet, dtype=str, engine="openpyxl")
            rows["verdict"] = "pass"
            rows.loc[:1, ["verdict", "modes"]] = "fail", "wrong_refund"
            rows.to_excel(sheet, index=False)
            continue
        result = cli(*command)
        assert result.exit_code == 0, (command, result.output)
        if command[0] == "init":
            (root / "exports").mkdir()
            shutil.copyfile(export, root / "exports/phoenix.jsonl")
            (root / "failcost.toml").write_text((root / "failcost.toml").read_text() + blocks(page, "toml")[0])
            for name, rows in zip(("modes", "costs"), blocks(page, "csv"), strict=True):
                (root / f"inputs/{name}.csv").write_text(rows)
    assert Space(root).row("cost_ranking", rank=1)[["mode", "cost"]].tolist() == ["wrong_refund", 80]
