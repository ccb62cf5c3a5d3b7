"""The `failcost` command. Each command imports what it needs when it is called."""

import gc
import io
import sys
from typing import Any

import click

from failcost.cli.check import check
from failcost.cli.history import forget, history, undo
from failcost.cli.outputs import export, notify, validations
from failcost.cli.process import collect_garbage_rarely, second_core
from failcost.cli.project import project
from failcost.cli.query import sql
from failcost.cli.reading import draw, plan
from failcost.cli.review import review
from failcost.cli.run import demo, init, run
from failcost.cli.serve import serve
from failcost.errors import FailcostError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (FailcostError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        demo,
        init,
        run,
        draw,
        review,
        plan,
        sql,
        export,
        validations,
        notify,
        serve,
        project,
        check,
        history,
        undo,
        forget,
    ],
)
@click.version_option(package_name="failcost")
def main() -> None:
    """Turn counts of an AI assistant's failures into rates, money and honest bands.

    Start with `failcost demo DIR`. DIR is a workspace, and defaults to the current folder.
    """


def console() -> None:
    """The installed command, which has its process to itself."""
    collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not stop a run in a narrow locale
    try:
        main(prog_name="failcost", obj=second_core)
    finally:
        gc.freeze()  # spares a last sweep of every imported module
