with labels as (
    select
        labels.*,
        facts.month,
        facts.surfaces,
        facts.drawn_for_coding,
        disputes.conversation_id is not null as is_disputed,
        max(len(labels.modes)) over both_sheets > 0 as has_mode
    from {{ ref('int_labels') }} as labels
    left join {{ ref('reads') }} as facts on labels.conversation_id = facts.conversation_id
    left join {{ ref('int_disputes') }} as disputes on labels.conversation_id = disputes.conversation_id
    window both_sheets as (partition by labels.conversation_id)
),

checked as (
    select
        month,
        arm,
        conversation_id,
        files,
        unnest([
            case when month is null then 'unknown_conversation' end,
            case
                when arm = 'coding' and month is not null and surfaces is null and not drawn_for_coding
                    then 'coding_outside_pool'
            end,
            case when is_disputed and month is not null then 'reviewers_disagree' end,
            case when mode_on_pass and month is not null then 'mode_on_pass' end,
            case when arm = 'audit' and month is not null and failed > 0 and not has_mode then 'audit_not_coded' end
        ]) as code
    from labels
)

select
    code,
    arm,
    conversation_id,
    month,
    files
from checked
where code is not null
