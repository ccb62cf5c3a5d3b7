with labelled as (
    select
        conversation_id,
        arm,
        unnest(modes) as mode
    from {{ ref('int_labels') }}
),

cases as (
    select
        conversation_id,
        mode,
        bool_or(arm = 'audit') as by_audit,
        bool_or(arm = 'coding') as by_coding
    from labelled
    group by conversation_id, mode
),

priced as (
    select
        cases.*,
        reads.handed_off,
        coalesce(mode_months.per_handoff is not null and mode_months.kind = 'cost', false) as shares_handoff
    from cases
    inner join {{ ref('reads') }} as reads on cases.conversation_id = reads.conversation_id
    left join {{ ref('mode_months') }} as mode_months
        on reads.month = mode_months.month and cases.mode = mode_months.mode
)

select
    conversation_id,
    mode,
    by_audit,
    by_coding,
    case
        when not handed_off then 0
        when shares_handoff then 1 / count_if(shares_handoff) over (partition by conversation_id)
        else 1
    end as share_of_handoff
from priced
