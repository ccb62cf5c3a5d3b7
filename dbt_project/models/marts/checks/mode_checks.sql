with modes as (
    select * from {{ ref('mode_months') }}
),

cases as (
    select
        reads.month,
        read_modes.mode,
        count(*) as cases_read
    from {{ ref('read_modes') }} as read_modes
    inner join {{ ref('reads') }} as reads on read_modes.conversation_id = reads.conversation_id
    group by reads.month, read_modes.mode
),

declared as (
    select count(distinct mode) as declared_modes from modes
    where declared
)

select
    modes.month,
    modes.mode,
    modes.declared,
    declared.declared_modes,
    coalesce(cases.cases_read, 0) as cases_read
from modes
cross join declared
left join cases on modes.month = cases.month and modes.mode = cases.mode
where
    modes.mode != 'unclassified'
    and (cases.cases_read > 0 or modes.per_occurrence is not null or modes.per_handoff is not null)
