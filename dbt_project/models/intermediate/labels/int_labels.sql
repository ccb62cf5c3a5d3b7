with votes as (
    select * from {{ ref('int_votes') }}
),

verdicts as (
    select
        arm,
        conversation_id,
        2 * count_if(failed) >= count(*) as is_failure,
        count(distinct failed) > 1 or count(distinct list_sort(modes)) filter (where len(modes) > 0) > 1 as disputed,
        count_if(len(modes) > 0) as coders,
        bool_or(mode_on_pass) as mode_on_pass,
        string_agg(distinct source_file, ', ' order by source_file) as files
    from votes
    group by arm, conversation_id
),

named_modes as (
    select
        arm,
        conversation_id,
        unnest(modes) as mode
    from votes
),

mode_votes as (
    select
        arm,
        conversation_id,
        mode,
        count(*) as backers,
        max(count(*)) over (partition by arm, conversation_id) as most_backers
    from named_modes
    group by arm, conversation_id, mode
),

agreed_modes as (
    select
        verdicts.arm,
        verdicts.conversation_id,
        list(mode_votes.mode order by mode_votes.mode) as modes
    from verdicts
    inner join mode_votes
        on verdicts.arm = mode_votes.arm and verdicts.conversation_id = mode_votes.conversation_id
    where
        verdicts.is_failure
        and (2 * mode_votes.backers >= verdicts.coders or mode_votes.backers = mode_votes.most_backers)
    group by verdicts.arm, verdicts.conversation_id
)

select
    verdicts.arm,
    verdicts.conversation_id,
    verdicts.is_failure as failed,
    verdicts.disputed,
    verdicts.mode_on_pass,
    verdicts.files,
    coalesce(agreed_modes.modes, []) as modes
from verdicts
left join agreed_modes
    on verdicts.arm = agreed_modes.arm and verdicts.conversation_id = agreed_modes.conversation_id
