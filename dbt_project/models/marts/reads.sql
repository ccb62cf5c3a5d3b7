with audit as (
    select * from {{ ref('int_labels') }}
    where arm = 'audit'
),

coding as (
    select * from {{ ref('int_labels') }}
    where arm = 'coding'
),

draws as (
    select
        conversation_id,
        bool_or(arm = 'audit') as for_audit,
        bool_or(arm = 'coding') as for_coding
    from {{ ref('stg_draws') }}
    group by conversation_id
)

select
    facts.conversation_id,
    facts.month,
    facts.intent,
    audit.failed as audit_failed,
    coding.failed as coding_failed,
    facts.surfaces,
    list_avg([audit.failed, coding.failed]) as failed,
    facts.handoff_file is not null as handed_off,
    coalesce(draws.for_audit, false) as drawn_for_audit,
    coalesce(draws.for_coding, false) as drawn_for_coding
from {{ ref('int_read_facts') }} as facts
left join audit on facts.conversation_id = audit.conversation_id
left join coding on facts.conversation_id = coding.conversation_id
left join draws on facts.conversation_id = draws.conversation_id
