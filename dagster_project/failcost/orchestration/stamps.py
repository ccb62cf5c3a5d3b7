"""Records what each table in the warehouse was built from, so that tables of different inputs are never mixed.

An asset's stamp is a digest of its parents' stamps, the settings, and whatever else it read. The stamp is deleted
before the asset is touched and written when it is whole, so what a killed run left has none.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache

from failcost.workspace.warehouse import Warehouse


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Provenance:
    parents: dict[str, str]  # their stamps when it was built
    settings: str
    also_read: str = ""
    content: str = ""  # a digest of all that its children's rows depend on, where its parents change more often

    @property
    def stamp(self) -> str:
        return digest(self.content or sorted(self.parents.items()), self.settings, self.also_read)


class Stamps:
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse, connection = warehouse, warehouse.connection
        connection.execute("create table if not exists build.stamps (asset varchar, provenance varchar)")
        stored = connection.execute("from build.stamps").fetchall()
        self.built = {asset: Provenance(**json.loads(provenance)) for asset, provenance in stored}
        self._unsaved: set[str] = set()

    def withdraw(self, assets: Iterable[str]) -> None:
        if withdrawn := [asset for asset in assets if self.built.pop(asset, None)]:
            self.warehouse.connection.execute("delete from build.stamps where asset in ?", [withdrawn])

    def record(self, built: Mapping[str, Provenance]) -> None:
        """They outlast this process only once they are saved."""
        new = {asset: each for asset, each in built.items() if each != self.built.get(asset)}
        self.withdraw(new)
        self.built |= new
        self._unsaved |= new.keys()

    def save(self) -> None:
        """Each write waits for the disk, so a step saves all its stamps at once."""
        if assets := sorted(self._unsaved & self.built.keys()):
            texts = [json.dumps(asdict(self.built[asset])) for asset in assets]
            self.warehouse.connection.execute("insert into build.stamps select unnest(?), unnest(?)", [assets, texts])
        self._unsaved.clear()

    def out_of_date(self, assets: Iterable[str], settings: str | None = None) -> list[str]:
        """The furthest upstream of these and their ancestors that must be built again, for these to be trusted."""

        @cache
        def causes(asset: str) -> frozenset[str]:
            if not (own := self.built.get(asset)):
                return frozenset([asset])
            if upstream := frozenset().union(*map(causes, own.parents)):
                return upstream
            is_behind = any(self.built[parent].stamp != stamp for parent, stamp in own.parents.items())
            return frozenset([asset] * (is_behind or settings not in (None, own.settings)))

        return sorted(frozenset().union(*map(causes, assets)))
