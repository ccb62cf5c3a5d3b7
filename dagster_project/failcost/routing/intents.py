"""Intents as integer codes, and the kinds of wrong answer that a scenario prices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from failcost.errors import InputError
from failcost.inputs.cells.words import as_name
from failcost.inputs.source import toml
from failcost.settings.routing import Scenario
from failcost.stats.bands import Bools, Floats, Ints, ratio
from failcost.text.formatting import some_of
from failcost.workspace.warehouse import Connection

Kinds = NDArray[np.int8]
RIGHT, OTHER, SAME_TEAM, AT_RISK, AT_RISK_SAME_TEAM, OUT_OF_SCOPE = range(6)
KIND_COUNT = OUT_OF_SCOPE + 1
BLANK = -1  # the code of a blank or unknown intent; each array below ends with an entry for it

# These decide only whether to ask.
_HAND_OFF_NAMES = "hand_?off|fallback|nlu_fallback|oos|out_of_scope|no_intent|no_match|other|unknown"
_CODES = f"""
create or replace temp table intent_codes as
with names as (
    select intent from stg_routing_intents
    union select unnest([true_intent, predicted_intent, second_intent]) from stg_routing_predictions
    union select intent from stg_routing_examples
)
select intent, (row_number() over (order by intent) - 1)::integer as code,
    dense_rank() over (order by team, if(team is null, intent, null)) as team_code,
    coalesce(at_risk, false) as at_risk,
    listed.intent is not null as listed,
    not list_contains(list_transform($hand_off::varchar[], lambda name: {as_name("name")}), intent) as is_answer
from names left join stg_routing_intents as listed using (intent)
where intent is not null
"""


def _ask_about_hand_offs(connection: Connection, hand_off: list[str] | None) -> None:
    """A class such as `other` may be the router's way to hand off, which costs 1, and not an answer."""
    if hand_off is not None:
        ((found,),) = connection.execute("select count(*) from intent_codes where not is_answer").fetchall()
        if found < len(set(hand_off)):
            raise InputError("failcost.toml", "routing.hand_off_intents names an intent that no routing input has.")
        return
    predicted = "select distinct unnest([predicted_intent, second_intent]) as intent from stg_routing_predictions"
    doubtful = f"from ({predicted}) where regexp_full_match(intent, '{_HAND_OFF_NAMES}') order by intent"
    if names := [name for (name,) in connection.execute(doubtful).fetchall()]:
        raise InputError(
            "failcost.toml",
            f"a router predicts {some_of(names)}, which may mean that it hands the message off. Under [routing], list "
            f"those that do, as in hand_off_intents = {toml(names[:1])}. If none does, set hand_off_intents = [].",
        )


def severities(scenario: Scenario) -> list[float]:
    """The severity of each kind of answer."""

    def first(*weights: float | None) -> float:
        return next((weight for weight in weights if weight is not None), scenario.other)

    at_risk, same_team = scenario.at_risk, scenario.same_team
    return [0, first(), first(same_team), first(at_risk), first(at_risk, same_team), first(scenario.out_of_scope)]


@dataclass(frozen=True)
class Intents:
    names: NDArray[Any]
    team: Ints  # an intent with no team is alone in one
    at_risk: Bools
    in_scope: Bools
    is_listed: bool  # whether there is a routing_intents input

    @classmethod
    def load(cls, connection: Connection, hand_off: list[str] | None = None) -> "Intents":
        """Also leaves the codes in the temporary table `intent_codes`."""
        connection.execute(_CODES, {"hand_off": hand_off or []})
        _ask_about_hand_offs(connection, hand_off)
        found: dict[str, Any] = connection.execute("from intent_codes order by code").fetchnumpy()
        is_listed = bool(found["listed"].any())
        return cls(
            found["intent"],
            np.append(found["team_code"], 0),
            np.append(found["at_risk"], False),
            np.append(found["listed"], False) | (not is_listed),
            is_listed,
        )

    def kind(self, true: Ints, answer: Ints) -> Kinds:
        wrong = np.int8(OTHER) + (self.team[true] == self.team[answer]) + np.int8(2) * self.at_risk[true]
        return np.where(self.in_scope[true], wrong * (true != answer), np.int8(OUT_OF_SCOPE))

    def kind_shares(self) -> Floats:
        """For each answer, how the other intents in scope divide among the kinds of wrong answer."""
        counts = np.zeros((len(self.team), KIND_COUNT))
        for members, inside, outside in (
            (self.in_scope & ~self.at_risk, SAME_TEAM, OTHER),
            (self.in_scope & self.at_risk, AT_RISK_SAME_TEAM, AT_RISK),
        ):
            in_team = np.bincount(self.team, members)[self.team]
            counts[:, inside], counts[:, outside] = in_team - members, members.sum() - in_team
        counts[:, OTHER] += ~counts.any(axis=1)
        return ratio(counts, counts.sum(axis=1, keepdims=True))
