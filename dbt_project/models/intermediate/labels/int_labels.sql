with cast_votes as (
    select * from {{ ref('int_votes') }}
),

rulings as (
    select *
    from cast_votes
    where voter = 'ruling'
    qualify row_number() over (partition by conversation_id order by arm) = 1
),

-- A ruling replaces the votes on both sheets, except those given after it: whoever ruled had not seen them.
-- Only the reading page records the moment of a ruling.
votes as (
    select
        cast_votes.arm,
        cast_votes.conversation_id,
        cast_votes.source_file,
        coalesce(rulings.failed, cast_votes.failed) as failed,
        coalesce(rulings.modes, cast_votes.modes) as modes,
        coalesce(rulings.mode_on_pass, cast_votes.mode_on_pass) as mode_on_pass
    from cast_votes
    left join rulings
        on
            cast_votes.conversation_id = rulings.conversation_id
            and not coalesce(
                cast_votes.given_in_run > rulings.given_in_run
                or (cast_votes.given_at > rulings.given_at and ends_with(rulings.source_file, '.review.jsonl')),
                false
            )
),

verdicts as (
    select
        arm,
        conversation_id,
        avg(cast(failed as int)) as share_failed,
        count(distinct failed) > 1 or count(distinct list_sort(modes)) filter (where len(modes) > 0) > 1 as disputed,
        count_if(len(modes) > 0) as coders,
        bool_or(mode_on_pass) as mode_on_pass,
        string_agg(distinct source_file, chr(10) order by source_file) as files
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
        count(*) as backers
    from named_modes
    group by arm, conversation_id, mode
),

mode_shares as (
    select
        verdicts.arm,
        verdicts.conversation_id,
        list(mode_votes.mode order by mode_votes.mode) as modes,
        list(mode_votes.backers / verdicts.coders order by mode_votes.mode) as shares_of_coders
    from verdicts
    inner join mode_votes
        on verdicts.arm = mode_votes.arm and verdicts.conversation_id = mode_votes.conversation_id
    group by verdicts.arm, verdicts.conversation_id
)

select
    verdicts.arm,
    verdicts.conversation_id,
    verdicts.share_failed as failed,
    verdicts.disputed,
    verdicts.mode_on_pass,
    verdicts.files,
    coalesce(mode_shares.modes, []) as modes,
    coalesce(mode_shares.shares_of_coders, []) as shares_of_coders
from verdicts
left join mode_shares
    on verdicts.arm = mode_shares.arm and verdicts.conversation_id = mode_shares.conversation_id
