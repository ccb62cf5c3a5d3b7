with labelled as (
    select
        conversation_id,
        unnest(modes) as mode,
        unnest(shares_of_coders) as share_of_coders,
        count(*) over (partition by conversation_id) as coding_sheets
    from {{ ref('int_labels') }}
    where len(modes) > 0
),

cases as (
    select
        conversation_id,
        mode,
        sum(share_of_coders / coding_sheets) as share_of_coders
    from labelled
    group by conversation_id, mode
),

described as (
    select
        cases.conversation_id,
        cases.mode,
        reads.failed,
        reads.handed_off,
        mode_months.parent,
        reads.failed * cases.share_of_coders as share_of_votes,
        coalesce(mode_months.per_handoff is not null and mode_months.kind = 'cost', false) as shares_handoff
    from cases
    inner join {{ ref('reads') }} as reads on cases.conversation_id = reads.conversation_id
    left join {{ ref('mode_months') }} as mode_months
        on reads.month = mode_months.month and cases.mode = mode_months.mode
),

in_children as (
    select
        conversation_id,
        parent,
        sum(share_of_votes) as share_of_votes
    from described
    group by conversation_id, parent
),

-- A conversation that has a mode split from a parent does not count for the parent again.
own as (
    select
        described.conversation_id,
        described.mode,
        described.failed,
        described.handed_off,
        described.shares_handoff,
        least(described.share_of_votes, described.failed - coalesce(in_children.share_of_votes, 0)) as share_of_votes
    from described
    left join in_children
        on described.conversation_id = in_children.conversation_id and described.mode = in_children.parent
)

select
    conversation_id,
    mode,
    share_of_votes,
    case
        when not handed_off then 0
        when not shares_handoff then share_of_votes
        else
            share_of_votes
            / greatest(sum(if(shares_handoff, share_of_votes, 0)) over (partition by conversation_id) / failed, 1)
    end as share_of_handoff
from own
where share_of_votes > 1e-9
