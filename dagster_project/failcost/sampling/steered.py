"""`draw all`, which spends one budget over both arms, and `--where`, which adds reads in one segment."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import pandas as pd

from failcost.errors import FailcostError
from failcost.sampling.records import PLAIN, STEERED, Draw
from failcost.sampling.risks import Risks, is_flagged_by
from failcost.sampling.segments import in_segment
from failcost.sampling.selection import Request, extended, record_so_far, strata_so_far
from failcost.sampling.steps import among, first_places, list_candidates, with_step
from failcost.stats.allocation import DEFAULT_SEGMENT_SIZE, DEFAULT_STEERED_SIZE
from failcost.stats.confirming import FLAGGED_SHARE
from failcost.stats.steering import RISK_STEP, Steering
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection


@dataclass(frozen=True)
class NamedStrata:
    steering: Steering
    names: list[str]
    rows: str  # SQL for `conversation_id` and `stratum`


@dataclass(frozen=True)
class SteeredDraw:
    connection: Connection
    workspace: Workspace
    request: Request

    def _by_risk(self, traffic: str, size: int, prefix: str = "") -> NamedStrata:
        risks = Risks(self.connection, self.request.month, traffic)
        model = risks.rate()
        cells = self.connection.execute("select grouped, steps, count(*) as size from risks group by all order by all")
        table = cells.df()
        group, risk = table["grouped"].to_numpy(np.int64), table["steps"].to_numpy(float) * RISK_STEP
        steering = Steering.of(group, risk, table["size"].to_numpy(float), model.spread(group, risk), size)
        bands = pd.Series(steering.group).groupby(steering.group)
        names = [
            f"{prefix}{risks.groups[each]}" + f", risk {band + 1} of {count}" * (count > 1)
            for each, band, count in zip(steering.group, bands.cumcount(), bands.transform("size"), strict=True)
        ]
        self.connection.register("risk_cells", table.assign(stratum=np.array(names)[steering.of_cell]))
        return NamedStrata(
            steering, names, "select conversation_id, stratum from risks join risk_cells using (grouped, steps)"
        )

    def _by_name(self, rows: str, shares: dict[str, float] | None = None) -> NamedStrata:
        """Strata that SQL names. With no `shares`, each is owed reads by its size."""
        sizes = dict(
            self.connection.execute(f"select stratum, count(*) from ({rows}) group by 1 order by 1").fetchall()
        )
        if not sizes:
            raise FailcostError("No conversation of that segment is flagged. Use `draw all` in place of `draw coding`.")
        number, size = np.arange(len(sizes)), np.array(list(sizes.values()))
        share = np.array([(shares or sizes)[name] for name in sizes], float)
        return NamedStrata(Steering(number, number, size, share), list(sizes), rows)

    def _topped_up(
        self, draw: Draw, series: tuple[str, str, str], strata: NamedStrata, size: int, held: list[str]
    ) -> Draw:
        """`held` are the conversations that count towards `size` already. One that both arms chose counts twice."""
        list_candidates(self.connection, draw, strata.rows)
        counts = self.connection.execute(f"""
            select stratum, count(*) as held, count_if({among(draw.ids_of(series))}) as steered
            from (select unnest([{", ".join(map(literal, held))}]::varchar[]) as conversation_id)
            join candidates using (conversation_id) group by stratum
        """)
        table = counts.df().set_index("stratum").reindex(strata.names, fill_value=0).astype(np.int64)
        more = strata.steering.top_up(size, table["held"].to_numpy(), table["steered"].to_numpy()).tolist()
        if not any(more):
            return draw
        drawn, taken = set(draw.conversation_ids), {}
        places = first_places(self.connection, max(more) + len(drawn))
        for name, count in zip(strata.names, more, strict=True):
            new_before = accumulate((each not in drawn for _, each in places[name]), initial=0)
            taken[name] = [row for row, new in zip(places[name], new_before, strict=False) if new < count]
        return with_step(self.connection, self.workspace, draw, series, taken)

    def both_arms(self, traffic: str) -> list[Draw]:
        connection, request = self.connection, self.request
        audit, coding = (record_so_far(self.workspace, request, arm) for arm in ("audit", "coding"))
        connection.execute(f"create or replace temp table month_traffic as from {traffic}")
        list_candidates(connection, audit, "select conversation_id, '' as stratum from month_traffic")
        _, (population,), (reached,) = strata_so_far(connection, audit)
        coded = coding.ids_of(PLAIN, STEERED)
        least = int(reached) + len(coded)
        # With no size, a draw that exists is brought up to the traffic that has arrived since.
        caught_up = int(reached) + math.ceil(len(coded) * reached / max(len(audit.conversation_ids), 1))
        size = request.size or max(caught_up if coding.ids_of(STEERED) else DEFAULT_STEERED_SIZE, least)
        if size < least:
            held = len(audit.conversation_ids) + len(coded)
            grew = ", from less traffic than there is now" if held < least else ""
            raise FailcostError(
                f"The draws of {audit.month} already have {held:,} conversations{grew}. "
                f"A draw only grows: ask for --size {least} or more."
            )
        if size >= population:
            return [extended(connection, self.workspace, audit, int(population))]
        strata = self._by_risk("month_traffic", size)
        wanted = strata.steering.audit_size(size, self.workspace.settings.thresholds.audit_min_reads)
        audit = extended(connection, self.workspace, audit, max(min(wanted, size - len(coded)), int(reached), 1))
        coding = self._topped_up(coding, STEERED, strata, size, [*audit.conversation_ids, *coded])
        return [audit, replace(coding, population=coding.population or int(population))]

    def _segment_strata(self, segment: str, value: str, size: int) -> NamedStrata:
        prefix = f"In {segment} {value}: "
        leads = self.connection.execute(
            "select surface from leads where month = ? and segment = ? and value = ? order by flagged, surface",
            [self.request.month, segment, value],
        ).fetchall()
        if self.request.arm != "all":
            name, chosen = ("Flagged", "surfaces is not null") if self.request.arm == "coding" else ("Any", "true")
            rows = f"select conversation_id, {literal(prefix + name)} as stratum from month_traffic where {chosen}"
            return self._by_name(rows)
        if not leads:
            return self._by_risk("month_traffic", size, prefix)
        names, rest = {surface: f"{prefix}Flagged by {surface}" for (surface,) in leads}, f"{prefix}The others"
        flagged = " ".join(f"when {is_flagged_by(surface)} then {literal(name)}" for surface, name in names.items())
        shares = dict.fromkeys(names.values(), FLAGGED_SHARE / len(names)) | {rest: 1 - FLAGGED_SHARE}
        rows = f"select conversation_id, case {flagged} else {literal(rest)} end as stratum from month_traffic"
        return self._by_name(rows, shares)

    def one_segment(self, traffic: str, segment: str, value: str) -> Draw:
        """It joins the coding arm, whichever arm was named: the audit must stay a sample of all traffic."""
        condition = in_segment(self.connection, self.request.month, segment, value)
        self.connection.execute(f"create or replace temp table month_traffic as from {traffic} where {condition}")
        draw, series = record_so_far(self.workspace, self.request, "coding"), (self.request.arm, segment, value)
        held = draw.ids_of(series)
        size = self.request.size or len(held) or DEFAULT_SEGMENT_SIZE
        if size < len(held):
            raise FailcostError(
                f"The draw in {segment} {value} already has {len(held):,} conversations. "
                f"A draw only grows: ask for --size {len(held)} or more."
            )
        return self._topped_up(draw, series, self._segment_strata(segment, value, size), size, held)
