with votes as (
    select
        *,
        -- Unsigned rows may all be one person's, so together they are one reading at most.
        if(is_signed, voter, null) as reader
    from {{ ref('int_votes') }}
    where voter != 'ruling'
    qualify count(*) over (partition by conversation_id) > 1
)

select
    facts.month,
    votes.conversation_id,
    votes.failed,
    votes.modes,
    disputes.conversation_id is not null as is_disputed,
    row_number() over (partition by votes.conversation_id, votes.reader order by votes.arm, votes.voter) = 1
    and count(distinct votes.failed) over (partition by votes.conversation_id, votes.reader, votes.arm) = 1
        as is_own_reading
from votes
inner join {{ ref('int_read_facts') }} as facts on votes.conversation_id = facts.conversation_id
left join {{ ref('int_disputes') }} as disputes on votes.conversation_id = disputes.conversation_id
