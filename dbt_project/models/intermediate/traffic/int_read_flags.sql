select distinct
    conversation_id,
    surface,
    flagged,
    score
from ({{ verdicts(1) }}) as verdicts
where conversation_id in (select sampled.conversation_id from {{ ref('int_sampled_ids') }} as sampled)
