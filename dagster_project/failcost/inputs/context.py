"""What reading a source needs to know beyond the source."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from failcost.settings import Settings
from failcost.workspace.warehouse import Connection

NO_LINKS = "(select null::varchar as key, null::varchar as conversation_id, null::timestamp as seen_at limit 0)"


@dataclass(frozen=True)
class Context:
    connection: Connection
    settings: Settings
    known_modes: tuple[str, ...] = ()
    links: str = NO_LINKS  # SQL: the traces, spans and users that lead to each conversation
    landed_until: Mapping[str, datetime] = field(default_factory=dict)  # by source: its latest landed time, in UTC
    periods: Sequence[tuple[datetime, datetime]] = ()  # all that a pull is to fetch, where not what is new
    is_batch: bool = False  # many files are to share one query, so it must hold nothing of any one of them
    counted: dict[tuple[str, str], Counter[str]] | None = None  # if given, keeps each column's values, by their SQL

    @property
    def links_users(self) -> bool:
        return any(each.link and each.link.user for each in self.settings.input("handoffs").all_sources)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def value(self, query: str) -> Any:
        return self.rows(query)[0][0]
