import shutil
from contextlib import ExitStack

import pandas as pd
import pytest

from tests.review.serving import IDS, TRACE, said, serving
from tests.support import Space, cli


@pytest.fixture(scope="session")
def drawn(new_space):
    """60 conversations, of which 16 are drawn for the audit, 4 of those for two reviewers, and 6 for coding."""
    space = new_space()
    messages = [(each, f"2026-06-{n % 30 + 1:02} 10:0{t}", *m) for n, each in enumerate(IDS) for t, m in said(each)]
    space.write("messages.csv", pd.DataFrame(messages, columns=["conversation_id", "sent_at", "role", "text"]))
    space.write("flags.csv", pd.DataFrame({"conversation_id": IDS[::2], "surface": "telltale_judge"}))
    space.write("modes.csv", "mode,description,aliases\nlost,Loses the order,mislaid\nrude,<b>Snaps</b> at people,\n")
    space.write("costs.csv", "mode,per_occurrence,source\nlost,40,Finance\n")
    space.configure(f'trace_url = "{TRACE}{{conversation_id}}"\n')
    assert cli("draw", "audit", space.root, "--month", "2026-06", "--size", 16, "--overlap", 0.25).exit_code == 0
    assert cli("draw", "coding", space.root, "--month", "2026-06", "--size", 6, "--format", "csv").exit_code == 0
    return space


@pytest.fixture
def unread(drawn, tmp_path):
    return Space(shutil.copytree(drawn.root, tmp_path / "space", ignore=shutil.ignore_patterns("build")))


@pytest.fixture
def serve(unread):
    """Starts a server on the workspace for a reviewer."""
    with ExitStack() as servers:
        yield lambda reviewer="first", **options: servers.enter_context(serving(unread, reviewer, **options))
