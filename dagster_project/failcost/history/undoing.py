"""`failcost undo`: marks a version as taken back. Retention then judges the later versions as if it had never come."""

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog, utc_now
from failcost.history.records import Action, Answer, Version


def undone_version(catalog: Catalog, number: int) -> tuple[str, Version]:
    """The input and the version that an undo of `number` bears on: itself, or the one that it took back."""
    undoes = {action.number: action.undoes for action in catalog.actions}
    target = number
    while earlier := undoes.get(target):
        target = earlier
    if target in undoes:
        raise FailcostError(f"Version {number} is a `forget`, which erased its rows. It cannot be taken back.")
    for name, history in catalog.inputs.items():
        if target in history.versions:
            return name, history.versions[target]
    raise FailcostError(f"There is no version {number}. `failcost history` lists them.")


def take_back(catalog: Catalog, number: int, answer: Answer | None) -> None:
    """`answer` replaces what was answered about a version that now counts again."""
    _, version = undone_version(catalog, number)
    if by := catalog.taken_back.get(number):
        raise FailcostError(f"Version {number} was taken back by version {by}. To restore it: failcost undo DIR {by}")
    catalog.actions.append(
        Action(number=catalog.next_number(), run=catalog.this_run, recorded_at=utc_now(), undoes=number)
    )
    if answer and version.number not in catalog.taken_back:
        version.answers = {}
