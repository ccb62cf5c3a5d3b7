"""Gives each conversation of a month its group and its risk, from what the flags say and what earlier reads found."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.sampling.segments import with_segments
from failcost.stats.bands import Floats
from failcost.stats.steering import RISK_STEP, Evidence, RiskModel, fair_prices, fit_risk
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_MONTHS_OF_EVIDENCE = 6
_MOST_READS = 5000  # the latest. More would slow the fit and hardly change it
_FEWEST_READS_OF_A_FEATURE = 3
_PARTS_OF_A_STEP = 1000  # whole numbers add up the same in any order, so a draw can be repeated
_OTHER_GROUPS = ["Flagged by a surface that judges no mode", "Not judged", "Not flagged"]


def is_flagged_by(surface: str) -> str:
    """A condition on facts."""
    return f"contains(';' || surfaces || ';', {literal(f';{surface};')})"


def _features(segments: str, facts: str, scores: str) -> dict[str, str]:
    """By kind, SQL for `conversation_id`, `name` and `amount`. The same SQL serves earlier reads and new traffic."""
    standard = "(greatest(lowest, least(highest, score)) - mean) / spread"
    return {
        "flag": f"select conversation_id, unnest(string_split(surfaces, ';')) as name, 1 as amount from {facts}",
        "segment": f"select conversation_id, segment || '=' || value as name, 1 as amount from {segments} "
        "where segment != 'week'",
        "judged": f"select conversation_id, surface as name, 1 as amount from {scores} "
        "semi join sampled using (surface)",
        "score": f"select conversation_id, surface as name, {standard} as amount from {scores} "
        "join score_scales using (surface) where score is not null",
    }


@dataclass(frozen=True)
class Risks:
    connection: Connection
    month: date
    traffic: str  # a table of facts

    @cached_property
    def _modes(self) -> pd.DataFrame:
        return self.connection.execute(f"""
            select mode, if(kind = 'cost', list_sum([per_occurrence, per_handoff]), null)::double as price
            from mode_months where month = '{self.month}' and mode != 'unclassified' order by mode
        """).df()

    @cached_property
    def _price(self) -> Floats:
        """With no mode known yet, any failure is the one mode."""
        return fair_prices(self._modes["price"].to_numpy(float)) if len(self._modes) else np.ones(1)

    @cached_property
    def _judges(self) -> pd.DataFrame:
        """Rows of judge and mode. Of several judges that flag a conversation, the first has it: dear and rare lead."""
        judges = self.connection.execute(f"""
            select judge, mode, flagged, judged from mode_judges
            where month = '{self.month}' and flagged > 0 order by judge, mode
        """).df()
        price = judges["mode"].map(dict(zip(self._modes["mode"], self._price, strict=False)))
        return judges.assign(claim=-(price**2) / judges["flagged"]).sort_values("claim", kind="stable")

    @cached_property
    def _judge_names(self) -> list[str]:
        return list(dict.fromkeys(self._judges["judge"]))

    @property
    def groups(self) -> list[str]:
        return [f"Flagged by {judge}" for judge in self._judge_names] + _OTHER_GROUPS

    def _grouped(self, facts: str, scores: str) -> str:
        count, names = len(self._judge_names), self._judge_names
        flagged = [f"when {is_flagged_by(name)} then {group}" for group, name in enumerate(names)]
        # A plain list of flags does not say whom it judged.
        known = len(self._judges) and self._judges["judged"].notna().all()
        seen = f"select conversation_id from {scores} where surface in ({', '.join(map(literal, names))})"
        unjudged = f"when conversation_id not in ({seen}) then {count + 1}" if known else ""
        flagged.append(f"when surfaces is not null then {count}")
        return (
            f"select conversation_id, case {' '.join(flagged)} {unjudged} else {count + 2} end as grouped from {facts}"
        )

    def _evidence(self) -> tuple[Evidence, pd.DataFrame]:
        """With each feature's `kind` and `name`. A failure with no mode says nothing of any one, and is left out."""
        has_mode = "conversation_id in (select conversation_id from read_modes)" if len(self._modes) else "true"
        self.connection.execute(f"""
            create or replace temp table earlier as
            select conversation_id, surfaces, failed from reads
            where month < '{self.month}' and month >= date '{self.month}' - interval {_MONTHS_OF_EVIDENCE} month
                and (failed = 0 or failed > 0 and {has_mode})
            order by month desc, md5(conversation_id) limit {_MOST_READS};

            create or replace temp table earlier_scores as from read_scores semi join earlier using (conversation_id);

            create or replace temp table score_scales as
            select surface, min(score) as lowest, max(score) as highest,
                avg(score order by conversation_id) as mean, stddev_pop(score order by conversation_id) as spread
            from earlier_scores where abs(score) < 1e100 group by surface having lowest < highest;

            create or replace temp table sampled as
            select surface from earlier_scores where not flagged group by surface
            intersect
            select surface from earlier_scores group by surface having count(*) < (select count(*) from earlier)
        """)
        reads = self.connection.execute(
            f"select * from earlier join ({self._grouped('earlier', 'earlier_scores')}) using (conversation_id) "
            "order by md5(conversation_id)"
        ).df()
        kinds = _features("(from read_segments semi join earlier using (conversation_id))", "earlier", "earlier_scores")
        long = " union all ".join(f"select '{kind}' as kind, * from ({rows})" for kind, rows in kinds.items())
        common = f"from ({long}) qualify count(*) over (partition by kind, name) >= {_FEWEST_READS_OF_A_FEATURE}"

        def wide(query: str, columns: list[str], values: str) -> pd.DataFrame:
            table = self.connection.execute(query).df().pivot(index="conversation_id", columns=columns, values=values)
            return table.sort_index(axis=1).reindex(reads["conversation_id"]).fillna(0)

        features = wide(common, ["kind", "name"], "amount")
        modes = wide("from read_modes semi join earlier using (conversation_id)", ["mode"], "share_of_votes")
        cases = modes.reindex(columns=self._modes["mode"], fill_value=0) if len(self._modes) else reads[["failed"]]
        evidence = Evidence(features.to_numpy(float), reads["grouped"].to_numpy(np.int64), cases.to_numpy(float))
        return evidence, features.columns.to_frame(index=False)

    def rate(self) -> RiskModel:
        """Write the table `risks`: each conversation's `grouped`, and its risk in `steps`."""
        evidence, features = self._evidence()
        judges = np.zeros((len(self.groups), len(self._price)), bool)
        rows, modes = pd.Index(self._judge_names), pd.Index(self._modes["mode"])
        judges[rows.get_indexer(pd.Index(self._judges["judge"])), modes.get_indexer(pd.Index(self._judges["mode"]))] = 1
        model = fit_risk(evidence, self._price, judges, np.arange(len(judges)) <= len(rows))
        terms = features.assign(parts=model.coefficients / RISK_STEP * _PARTS_OF_A_STEP)
        terms = terms[terms["parts"] != 0]
        self.connection.register("terms", terms.astype({"kind": "str", "name": "str"}))
        scores = f"(from stg_flags semi join {self.traffic} using (conversation_id))"
        kinds = _features(with_segments(self.traffic), self.traffic, scores)
        parts = [f"select conversation_id, grouped, 0 as parts from ({self._grouped(self.traffic, 'stg_flags')})"] + [
            f"select conversation_id, null, (amount * parts)::bigint from ({kinds[kind]}) "
            f"join (from terms where kind = '{kind}') using (name)"
            for kind in terms["kind"].unique()
        ]
        self.connection.execute(f"""
            create or replace temp table risks as
            select conversation_id, max(grouped) as grouped, round(sum(parts) / {_PARTS_OF_A_STEP})::bigint as steps
            from ({" union all ".join(parts)}) group by conversation_id
        """)
        self.connection.unregister("terms")
        return model
