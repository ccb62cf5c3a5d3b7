with deciding as (
    select * from {{ ref('int_read_flags') }}
    qualify flagged = bool_or(flagged) over (partition by conversation_id, surface)
)

select
    facts.month,
    facts.conversation_id,
    deciding.surface,
    deciding.flagged,
    avg(deciding.score order by deciding.score) as score
from {{ ref('int_read_facts') }} as facts
inner join deciding on facts.conversation_id = deciding.conversation_id
group by facts.month, facts.conversation_id, deciding.surface, deciding.flagged
