select distinct
    coalesce(evaluation, 'default') as evaluation,
    system,
    message_id,
    split,
    true_intent,
    predicted_intent,
    confidence,
    second_intent,
    second_confidence,
    runner_ups
from {{ source('raw', 'routing_predictions') }}
