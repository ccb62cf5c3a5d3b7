"""Tables and paragraphs for a terminal. Users' text is never read as markup or control codes."""

import re
import shutil
import textwrap
from collections.abc import Sequence

import click


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def heading(text: str) -> None:
    click.secho(f"\n{_plain(text)}", bold=True)


def verbatim(text: str) -> None:
    """One line that is to be copied, and so is never wrapped."""
    click.echo(_plain(text))


def paragraph(text: str, indent: str = "") -> None:
    width = min(shutil.get_terminal_size((110, 24)).columns, 110)
    click.echo(
        textwrap.fill(_plain(text), width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    )


def table(headers: Sequence[str], body: Sequence[Sequence[str]], numeric: Sequence[int] = ()) -> None:
    """Columns are as wide as their cells: a figure is never cut to fit."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, justify="right" if i in numeric else "left") for i, name in enumerate(headers)]
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in body:
        grid.add_row(*map(_plain, row))
    Console(markup=False, emoji=False, highlight=False, width=100_000).print(grid)
