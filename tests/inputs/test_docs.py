"""The column tables of docs/inputs.md come from the declared schemas: python -m tests.inputs.test_docs"""

import re
import tomllib

import pytest

from failcost.inputs.options import check_input_settings
from failcost.orchestration.registry import INPUTS
from failcost.settings import Settings
from failcost.settings.inputs import InputSettings
from tests.support import REPOSITORY

PAGE = REPOSITORY / "docs" / "inputs.md"
MARK = "<!-- From here on, written by `python -m tests.inputs.test_docs`. -->\n"


def column_tables():
    lines = []
    for schema in INPUTS.values():
        lines += [f"\n### `{schema.name}`\n", f"{schema.description}\n"]
        lines += ["| Column | Kind | Meaning | Also read from |", "|---|---|---|---|"]
        for column in schema.columns:
            name = f"**`{column.name}`**" if column.required else f"`{column.name}`"
            others = (", ".join(f"`{header}`" for header in each) for each in (column.aliases, column.last_resorts))
            lines.append(f"| {name} | {column.kind} | {column.description} | {'; else '.join(filter(None, others))} |")
    return "\n".join(lines) + "\n"


def test_the_column_tables_agree_with_the_schemas():
    assert PAGE.read_text(encoding="utf-8").split(MARK)[1] == column_tables()


def test_every_setting_is_documented():
    assert [name for name in InputSettings.model_fields if f"`{name}`" not in PAGE.read_text(encoding="utf-8")] == []


@pytest.mark.parametrize("page", ["inputs", "exports", "sources"])
def test_the_examples_are_valid_settings(page):
    examples = re.findall(r"(?s)```toml\n(.*?)```", PAGE.with_stem(page).read_text(encoding="utf-8"))
    assert examples
    for example in examples:
        check_input_settings(Settings.model_validate(tomllib.loads(example)), INPUTS)


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + column_tables(), encoding="utf-8")
