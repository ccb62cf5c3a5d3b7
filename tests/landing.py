"""Lands a workspace's inputs and commits them, with no pipeline around them."""

from failcost.history.opening import open_catalog
from failcost.history.store import LandedFiles
from failcost.history.updating import Instructions, Update
from failcost.orchestration.intake import load_draws
from failcost.orchestration.registry import INPUTS
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect


def land(root, names=INPUTS, connection=None, **instructions):
    """Returns the landed files, whose connection has the raw views, and the catalog."""
    workspace = Workspace.open(root)
    workspace.make_private_folder()
    files = LandedFiles(connection or connect(), workspace)
    catalog = open_catalog(files, INPUTS)
    load_draws(files.connection, workspace)
    Update(files, catalog, Instructions(**instructions)).run(INPUTS[name] for name in names)
    catalog.commit(workspace)
    return files, catalog


def stored_catalog(root):
    return open_catalog(LandedFiles(connect(), Workspace.open(root)), INPUTS)
