"""`failcost forget`: the only thing that erases stored rows."""

from dataclasses import dataclass
from functools import cached_property

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog, utc_now
from failcost.history.integrity import damaged
from failcost.history.keys import own_time
from failcost.history.records import Action, InputHistory, LandedFile, Piece
from failcost.history.store import LandedFiles
from failcost.inputs.cells.times import to_local
from failcost.inputs.declaration import InputSchema
from failcost.inputs.schemas import TRAFFIC
from failcost.text.formatting import some_of
from failcost.text.sql import literal


def start_forgetting(catalog: Catalog, what: str) -> Action:
    action = Action(number=catalog.next_number(), run=catalog.this_run, recorded_at=utc_now(), forgot=what)
    catalog.actions.append(action)
    return action


def refuse_forgetting_nothing(catalog: Catalog, action: Action) -> None:
    """Unless it was forgotten before: a `forget` that was killed is finished by running it again."""
    if not any(each.forgot == action.forgot and each.erased_rows for each in catalog.actions):
        gone = {h.source_of(piece) for h in catalog.inputs.values() for piece in h.pieces if piece.until}
        raise FailcostError(
            f"Nothing is stored of {action.forgot} that its files no longer hold. Move a file out of inputs/ before "
            f"you forget it. Earlier rows are stored of: {some_of(sorted(gone)) or 'no file'}."
        )


def _drop_emptied_sources(history: InputHistory) -> None:
    in_use = {piece.source_id for piece in history.pieces}
    in_use |= {history.versions[each.version].source_id for piece in history.pieces for each in piece.judgements}
    history.sources = {id_: each for id_, each in history.sources.items() if each.is_present or id_ in in_use}
    history.versions = {n: version for n, version in history.versions.items() if version.source_id in history.sources}


def _note(action: Action, name: str, rows: int) -> None:
    if rows:
        action.erased_rows[name] = action.erased_rows.get(name, 0) + rows


def drop_damaged(files: LandedFiles, catalog: Catalog, action: Action) -> None:
    """Before landing, so that a source whose stored rows are lost for good can be read afresh."""
    for name, history in catalog.inputs.items():
        for record in (each for each in history.sources.values() if each.source == action.forgot):
            lost = damaged(files, (piece for piece in history.pieces if piece.source_id == record.id))
            history.pieces[:] = [piece for piece in history.pieces if piece not in lost]
            _note(action, name, sum(piece.rows for piece in lost))
            record.stat = None if lost else record.stat


def forget_file(catalog: Catalog, schema: InputSchema, action: Action) -> int | None:
    """Erase what a source no longer holds. Returns the run from which the input must be judged again."""
    history = catalog.history(schema.name)
    ids = {record.id for record in history.sources.values() if record.source == action.forgot}
    if not ids:
        return None
    # Where the newest version was taken back, the rows of the one before stand in for what the file holds.
    newest = {v.source_id: number for number, v in sorted(history.versions.items())}
    standing_in = {each for each in ids if newest[each] in catalog.taken_back and history.sources[each].is_present}
    erased = [
        piece
        for piece in history.pieces
        if piece.source_id in ids and piece.until and not (piece.source_id in standing_in and piece.state == "present")
    ]
    _note(action, schema.name, sum(piece.rows for piece in erased))
    files = {piece.file for piece in erased}
    history.pieces[:] = [piece for piece in history.pieces if piece.file not in files]
    first_run = min(version.run for version in history.versions.values() if version.source_id in ids)
    for record in (history.sources[each] for each in ids):
        record.earlier_links, record.links = [], record.links if record.is_present else None
    for piece in history.pieces:
        piece.judgements = [each for each in piece.judgements if each.run < first_run]
    _drop_emptied_sources(history)
    return first_run


@dataclass(frozen=True)
class ForgottenMonth:
    """Erases a month's conversations from every version. Make it once the traffic has been landed."""

    files: LandedFiles
    catalog: Catalog
    action: Action

    def _in_month(self, time: str) -> str:
        local = to_local(time, self.files.workspace.settings.time_zone)
        return f"coalesce(strftime({local}, '%Y-%m') = {literal(str(self.action.forgot))}, false)"

    @cached_property
    def _starts(self) -> str:
        """A conversation that runs past midnight goes whole. One that no longer counts is dated as it was."""
        rows = ["select null::varchar as conversation_id, null::timestamp as time, false as is_out where false"]
        for schema in TRAFFIC:
            for is_out in (False, True):
                pieces = self.catalog.history(schema.name).pieces
                if own := [p for p in pieces if (p.until is not None and p.state not in ("present", "kept")) == is_out]:
                    rows.append(f"select conversation_id, {schema.time_column}, {is_out} from {self.files.read(own)}")
        self.files.connection.execute(f"""
            create or replace temp table forgotten_starts as
            select conversation_id, {self._in_month("min((is_out, time))[2]")} as is_forgotten
            from ({" union all ".join(rows)}) group by conversation_id
        """)
        return "forgotten_starts"

    def _without(self, landed: LandedFile, erased: str, time: str | None) -> LandedFile:
        if not self.files.connection.execute(f"from {self.files.read([landed])} where {erased} limit 1").fetchall():
            return landed
        return self.files.narrowed(landed, f"not ({erased})", time)

    def erase(self, schema: InputSchema) -> list[str]:
        """Returns the sources that still hold rows of the month. If there are any, the run must not go on."""
        history, holders = self.catalog.history(schema.name), []
        erased = of_month = f"conversation_id in (select conversation_id from {self._starts} where is_forgotten)"
        if schema.time_column:
            is_unlogged = f"conversation_id not in (select conversation_id from {self._starts})"
            erased += f" or ({is_unlogged} and {self._in_month(schema.time_column)})"
        remaining: list[Piece] = []
        for piece in history.pieces:
            rest = self._without(piece, erased, own_time(schema))
            _note(self.action, schema.name, piece.rows - rest.rows)
            holders += [history.source_of(piece)] * (rest.rows < piece.rows and piece.until is None)
            remaining += [piece.model_copy(update=dict(rest))] * bool(rest.rows)
        history.pieces = remaining
        for record in history.sources.values():
            record.links = record.links and self._without(record.links, of_month, None)
            record.earlier_links = [self._without(each, of_month, None) for each in record.earlier_links]
        _drop_emptied_sources(history)
        return holders

    def erase_tables(self) -> None:
        tables = self.catalog.tables
        self.catalog.tables = {
            name: file for name, file in tables.items() if not name.endswith(f"/{self.action.forgot}")
        }
