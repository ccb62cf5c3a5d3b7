"""The predictions as arrays. They can run to millions of rows, so they never enter pandas."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from failcost.routing.inputs import runner_ups
from failcost.routing.intents import BLANK, KIND_COUNT, Intents, Kinds
from failcost.stats.bands import Floats, Ints
from failcost.workspace.warehouse import Connection

_ROWS = "stg_routing_predictions where evaluation = $evaluation and split = $split"
_PARTS = 10**12  # probabilities are summed as whole numbers, so that their order cannot matter


@dataclass(frozen=True)
class Split:
    """One evaluation's validation or test messages. All but `true` are systems by messages."""

    true: Ints
    predicted: Ints
    confidence: Floats  # NaN for a blank prediction
    kind: Kinds
    second_confidence: Floats
    second_kind: Kinds

    def __len__(self) -> int:
        return len(self.true)


def load_split(connection: Connection, intents: Intents, evaluation: str, split: str, systems: int) -> Split:
    found: dict[str, Any] = connection.execute(
        f"""
        select label.code as label, coalesce(one.code, {BLANK}) as one, coalesce(two.code, {BLANK}) as two,
            if(one.code is null, 'nan'::double, confidence) as confidence,
            if(two.code is null, 'nan'::double, second_confidence) as second_confidence
        from (from {_ROWS})
        join intent_codes as label on label.intent = true_intent
        left join intent_codes as one on one.intent = predicted_intent and one.is_answer
        left join intent_codes as two on two.intent = second_intent and two.is_answer
        order by system, message_id
        """,
        {"evaluation": evaluation, "split": split},
    ).fetchnumpy()
    true, one, two, confidence, second_confidence = (column.reshape(systems, -1) for column in found.values())
    return Split(true[0], one, confidence, intents.kind(true, one), second_confidence, intents.kind(true, two))


def load_kind_probabilities(
    connection: Connection, intents: Intents, split: Split, system: int, where: dict[str, str]
) -> Floats:
    """Messages by kinds: the system's own probability that its first choice is each kind of wrong answer.

    What the confidence and the runner-ups leave over is spread evenly over all the other intents.
    """
    numbered = (
        f"(select row_number() over (order by message_id) - 1 as message, runner_ups from {_ROWS} and system = $system)"
    )
    batches: Any = connection.sql(
        f"""
        select message, coalesce(code, {BLANK}), round(probability * {_PARTS})::bigint
        from {runner_ups(numbered)} left join intent_codes on intent = runner_up
        """,
        params=where,
    ).to_arrow_reader()
    predicted, parts = split.predicted[system], np.zeros((len(split), KIND_COUNT), np.int64)
    for batch in batches:
        message, runner_up, probability = (column.to_numpy() for column in batch.columns)
        np.add.at(parts, (message, intents.kind(runner_up, predicted[message])), probability)
    left_over = np.maximum(1 - split.confidence[system] - parts.sum(axis=1) / _PARTS, 0)
    return parts / _PARTS + left_over[:, None] * intents.kind_shares()[predicted]
