"""`failcost review`: the reading page."""

import getpass
from contextlib import suppress
from pathlib import Path

import click

from failcost.cli.options import workspace_argument
from failcost.cli.process import helper_process


@click.command()
@workspace_argument
@click.option("--reviewer", metavar="NAME", help="The name on your labels. Default: your login name.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option(
    "--share",
    metavar="HOST",
    help="Let others in, at this name or address of this machine. Each gives their own name. It is not encrypted.",
)
def review(folder: Path, reviewer: str | None, port: int, share: str | None) -> None:
    """Read and label the drawn conversations in a browser. It prints the link."""
    import multiprocessing

    from failcost.review.app import reviewer_name
    from failcost.review.server import serve_page
    from failcost.workspace.folder import Workspace

    if share and reviewer:
        raise click.UsageError("--reviewer would sign everybody's labels. With --share, the page asks each person.")
    name = None if share else reviewer_name(getpass.getuser() if reviewer is None else reviewer)

    def announce(link: str) -> None:
        click.echo(f"Open {link}")
        if name:
            click.echo(f"Labels are saved as you make them, signed {name}. Stop with Ctrl+C.", err=True)
        else:
            click.echo("Anyone who has this link, or can watch the network, can read the conversations.", err=True)

    try:
        with suppress(KeyboardInterrupt):
            serve_page(Workspace.open(folder), name, port, share, helper_process, announce)
    finally:
        for helper in multiprocessing.active_children():  # a run that is killed publishes all or nothing
            helper.kill()
