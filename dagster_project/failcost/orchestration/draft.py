"""What the next publication will commit to the catalog. Until then it waits in the warehouse."""

from datetime import date

from pydantic import BaseModel

from failcost.history.catalog import Catalog
from failcost.history.records import LandedFile
from failcost.workspace.warehouse import Connection


class Draft(BaseModel):
    catalog: Catalog
    inputs_states: dict[str, str] = {}  # by input: the state of the workspace's files when it was landed
    tables: dict[str, dict[str, LandedFile]] = {}  # by step: the tables that it wants kept
    alerts_of: tuple[date, str] | None = None  # the day of the alerts, and the state of the user's suites

    @classmethod
    def load(cls, connection: Connection) -> "Draft | None":
        rows = connection.execute("from build.draft").fetchall()
        return cls.model_validate_json(rows[0][0]) if rows else None

    def save(self, connection: Connection) -> None:
        connection.execute("create or replace table build.draft as select ?", [self.model_dump_json(exclude_none=True)])

    @property
    def whole(self) -> Catalog:
        kept = {name: table for own in self.tables.values() for name, table in own.items()}
        return self.catalog.model_copy(update={"tables": self.catalog.tables | kept})
