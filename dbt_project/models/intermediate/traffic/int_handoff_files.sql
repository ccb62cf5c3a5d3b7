with handoffs as (
    select
        conversation_id,
        min(source_file) as handoff_file
    from ({{ standing_handoffs(ref('stg_handoffs')) }}) as standing
    group by conversation_id
)

select
    handoff_file,
    count(*) as handoffs
from handoffs
group by handoff_file
