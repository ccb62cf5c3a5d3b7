"""`[routing]`: the cost tables, the money, and when an evaluation set is too thin."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from failcost.settings.base import Section

_PRICE_LIMITS = (0.001, 100_000)


def _three_decimals(weight: float) -> float:
    if round(weight, 3) != weight:
        raise ValueError("a weight has at most three decimals")
    return weight


Weight = Annotated[float, Field(ge=0, le=1000), AfterValidator(_three_decimals)]


class Scenario(Section):
    """The severity of a wrong answer: the first weight that is set and applies."""

    out_of_scope: Weight | None = None
    at_risk: Weight | None = None
    same_team: Weight | None = None
    other: Weight = 1


_BUILT_IN: dict[str, dict[str, float]] = {
    "uniform": {},
    "at_risk": {"at_risk": 5},
    "same_team": {"same_team": 0.2},
    "both": {"at_risk": 5, "same_team": 0.2},
}


class Evaluation(Section):
    """What the traffic of one evaluation is like, where it differs from `[routing]`."""

    monthly_messages: int | None = Field(None, gt=0)
    out_of_scope_share: float | None = Field(None, ge=0, lt=1)


class Routing(Evaluation):
    evaluations: dict[str, Evaluation] = {}
    baseline: str | None = None
    hand_off_intents: list[str] | None = None
    scenario: str = "uniform"
    scenarios: dict[str, Scenario] = Field({}, validate_default=True, max_length=20)
    accuracy_target: Literal["target_95", "target_98"] = "target_95"
    contact_cost: float | None = Field(None, gt=0)
    wrong_answer_cost: tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)]] | None = None
    resamples: int = Field(2000, ge=200, le=10_000)
    seed: int = Field(0, ge=0)
    min_validation_errors: int = Field(10, ge=0)
    min_messages_per_intent: int = Field(20, ge=0)
    min_out_of_scope_messages: int = Field(1, ge=0)
    splits_differ_p_value: float = Field(0.01, ge=0, le=1)

    @field_validator("scenarios", mode="before")
    @classmethod
    def _over_the_built_in(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        changed = {name: _BUILT_IN.get(name, {}) | own if isinstance(own, dict) else own for name, own in given.items()}
        return _BUILT_IN | changed

    @field_validator("wrong_answer_cost", mode="before")
    @classmethod
    def _as_range(cls, given: Any) -> Any:
        return (given, given) if isinstance(given, int | float) else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scenario not in self.scenarios:
            raise ValueError(f"scenario {self.scenario!r} is not one of {', '.join(self.scenarios)}")
        if self.wrong_answer_cost and not self.contact_cost:
            raise ValueError("wrong_answer_cost needs contact_cost, the cost of one hand-off")
        if self.believed_prices:
            low, _, high = self.believed_prices
            if low > high:
                raise ValueError("wrong_answer_cost is [low, high], and its low end is above its high end")
            if low < _PRICE_LIMITS[0] or high > _PRICE_LIMITS[1]:
                raise ValueError(
                    "wrong_answer_cost must be from {:,} to {:,} times contact_cost".format(*_PRICE_LIMITS)
                )
        return self

    @property
    def believed_prices(self) -> tuple[float, float, float] | None:
        """The low end, geometric middle and high end of a wrong answer's cost, in hand-offs."""
        if not (self.wrong_answer_cost and self.contact_cost):
            return None
        low, high = (cost / self.contact_cost for cost in self.wrong_answer_cost)
        return round(low, 12), round(math.sqrt(low * high), 12), round(high, 12)
