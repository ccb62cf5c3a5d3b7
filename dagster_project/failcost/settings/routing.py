"""`[routing]`."""

from failcost.settings.base import Section


class Routing(Section):
    baseline: str | None = None
