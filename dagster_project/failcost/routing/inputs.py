"""The inputs of a routing study."""

from failcost.inputs.cells.words import as_name
from failcost.inputs.declaration import Column, Constraint, InputSchema, key, one_row_per, row_rule

MAX_EXAMPLES = 100_000
MAX_EXAMPLE_INTENTS = 5_000

_PREDICTIONS = "(select * replace (coalesce(evaluation, 'default') as evaluation) from raw.routing_predictions)"
_PLACE = "min((source_file, source_row))"


def runner_ups(rows: str) -> str:
    """SQL that gives each of `rows` once per runner-up, with its `runner_up` and `probability`."""
    name = as_name("regexp_extract(entry, '^([^=]*)[=:][^=:]*$', 1)")
    # A comma may be part of a name, so it separates only after a probability.
    entries = r"string_split(regexp_replace(runner_ups, '([=:]\s*[\d.]+(?:[eE]-?\d+)?)\s*[,|\n]', '\1;', 'g'), ';')"
    return f"""(
        select *, {name} as runner_up,
            try_cast(trim(regexp_extract(entry, '[=:]([^=:]*)$', 1)) as double) as probability
        from (select *, trim(unnest({entries})) as entry from {rows} where runner_ups is not null)
        where entry != ''
    )"""


def _first_at(column: str, grouped: str) -> Constraint:
    """`grouped` yields a `place` and a `problem`."""
    return Constraint(column, f"select place[1], place[2], problem from ({grouped})")


def _agrees(column: str, keys: str, values: str, problem: str) -> Constraint:
    """Rows with the same keys have the same values. Only the groups at fault are looked at twice."""
    return _first_at(
        column,
        f"""
        with at_fault as (
            select {keys} from {_PREDICTIONS} group by all having min(row({values})) is distinct from max(row({values}))
        ),
        versions as (
            select {keys}, {values}, {_PLACE} as at_row
            from {_PREDICTIONS} semi join at_fault using ({keys}) group by all
        )
        select max(at_row) as place,
            'message ' || message_id || {problem}
            || ' The other row is ' || min(at_row)[1] || ', row ' || min(at_row)[2] || '.' as problem
        from versions group by {keys}
        """,
    )


ROUTING_INTENTS = InputSchema(
    "routing_intents",
    "table",
    "Every intent that the router serves. A message whose true intent is not listed is out of scope.",
    (
        key("intent", "name", "The intent's name."),
        Column("team", "name", "Who handles it. A blank team is shared with no other intent."),
        Column("at_risk", "boolean", "Whether a wrong answer to it puts money or safety at risk. Blank is false."),
    ),
    (one_row_per("routing_intents", "intent"),),
)

ROUTING_PREDICTIONS = InputSchema(
    "routing_predictions",
    "table",
    "What each routing system made of each labelled message.",
    (
        key("message_id", "id", "The message's id, as text."),
        key("split", "choice", "Choices are made on `validation` and scored on `test`.", ("validation", "test")),
        key("system", "name", "The router. Every system is scored on the same messages."),
        key("true_intent", "name", "The message's label. Give an out-of-scope message one too, such as `other`."),
        Column("predicted_intent", "name", "The first stage's choice. Blank is never answered.", required=True),
        Column("confidence", "fraction", "The first stage's confidence in it.", required=True),
        Column("second_intent", "name", "The second stage's choice, if the system has one."),
        Column("second_confidence", "fraction", "The second stage's confidence in it."),
        Column("runner_ups", "text", "The first stage's other candidates, as `lost_card=0.12; refund=0.03`."),
        Column("evaluation", "name", "Keeps separate studies apart. Blank is `default`."),
    ),
    (
        row_rule(
            "routing_predictions",
            "confidence",
            "predicted_intent is not null and confidence is null",
            "the prediction has no confidence. Give one, or leave predicted_intent blank too.",
        ),
        row_rule(
            "routing_predictions",
            "second_confidence",
            "second_intent is not null and second_confidence is null",
            "the second prediction has no confidence. Give one, or leave second_intent blank too.",
        ),
        _agrees("split", "evaluation, message_id", "split", "' is in both splits. Keep it in one.'"),
        _agrees("true_intent", "evaluation, message_id", "true_intent", "' has more than one true intent.'"),
        _agrees(
            "message_id",
            "evaluation, system, message_id",
            "predicted_intent, confidence, second_intent, second_confidence, runner_ups",
            "' has different predictions from system ' || system || '. Keep one.'",
        ),
        _first_at(
            "split",
            f"""
            select {_PLACE} as place,
                'evaluation ' || evaluation || ' has no ' || if(min(split) = 'test', 'validation', 'test')
                || ' messages. Thresholds are chosen on validation and scored on test, so both are needed.' as problem
            from {_PREDICTIONS} group by evaluation having min(split) = max(split)
            """,
        ),
        _first_at(
            "system",
            f"""
            with systems as (select distinct evaluation, system from {_PREDICTIONS}),
            messages as (
                select evaluation, message_id, min(system) as scored_by, {_PLACE} as place
                from {_PREDICTIONS}
                where evaluation in (select evaluation from systems group by all having count(*) > 1)
                group by all
            )
            select min(place) as place,
                'systems are scored on different messages: ' || system || ' has no row for message '
                || min_by(message_id, place) || ', which ' || min_by(scored_by, place) || ' has ('
                || count(*) || ' missing in all). Add them, with a blank prediction where it gave none.' as problem
            from messages join systems using (evaluation)
            anti join {_PREDICTIONS} using (evaluation, message_id, system)
            group by evaluation, system
            """,
        ),
        # A list of only the at-risk intents would make every other right answer wrong.
        _first_at(
            "predicted_intent",
            f"""
            select {_PLACE} filter (intent is null) as place,
                'most predicted intents, such as ' || min(predicted_intent) filter (intent is null)
                || ', are not in routing_intents, so every such answer would count as wrong. '
                || 'List all the intents there, under the same names.' as problem
            from {_PREDICTIONS} left join (select distinct intent from raw.routing_intents) on intent = predicted_intent
            where predicted_intent is not null and exists (from raw.routing_intents)
            group by evaluation having count(intent) * 2 < count(*)
            """,
        ),
        Constraint(
            "runner_ups",
            f"""
            select source_file, source_row, case
                when bool_or(runner_up is null or not coalesce(probability between 0 and 1, false))
                    then 'expected intents with probabilities from 0 to 1, such as lost_card=0.12; refund=0.03.'
                when bool_or(runner_up = predicted_intent) or count(distinct runner_up) < count(*)
                    then 'list each runner-up once, and leave out the predicted intent.'
                when sum(probability) + min(confidence) > 1.05
                    then 'the confidence and the runner-ups add up to more than 1. They must be probabilities.'
                end as problem
            from {runner_ups("raw.routing_predictions")}
            group by source_file, source_row having problem is not null
            """,
        ),
    ),
)

ROUTING_EXAMPLES = InputSchema(
    "routing_examples",
    "table",
    "Training messages, from which intents that read alike are found.",
    (
        key("intent", "name", "The message's intent."),
        Column("text", "text", "The message. It is never stored.", True, True, landed=False),
    ),
    (
        _first_at(
            "text",
            f"""
            select {_PLACE} as place, 'failcost compares at most {MAX_EXAMPLES:,} examples of '
                || '{MAX_EXAMPLE_INTENTS:,} intents. Give a sample of them.' as problem
            from raw.routing_examples
            having count(*) > {MAX_EXAMPLES} or count(distinct intent) > {MAX_EXAMPLE_INTENTS}
            """,
        ),
    ),
)

# The predictions are checked against the intents, which therefore load first.
ROUTING_INPUTS: tuple[InputSchema, ...] = (ROUTING_INTENTS, ROUTING_PREDICTIONS, ROUTING_EXAMPLES)
