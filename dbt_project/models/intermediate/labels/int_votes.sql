with read_rows as (
    select
        *,
        len(modes) > 0 or verdict = 'fail' as failed,
        -- Unsigned rows that arrived together cannot overrule each other, so those that differ are separate votes.
        coalesce(lower(reviewer), concat_ws(' ', source_file, failed)) as voter
    from {{ ref('int_sheet_rows') }}
    where verdict is not null or len(modes) > 0
),

newest_rows as (
    select *
    from read_rows
    window
        newest_first as (
            partition by arm, conversation_id, voter
            order by
                coalesce(labelled_at, source_modified_at) desc, arrived_in_run desc, source_file desc, source_row desc
        )
    -- A sheet may give each mode a row, so the newest row keeps the rows written with it.
    qualify
        source_file = first(source_file) over newest_first
        and failed = first(failed) over newest_first
        and labelled_at is not distinct from first(labelled_at) over newest_first
),

written_modes as (
    select
        *,
        unnest(list_append(modes, null)) as written_as
    from newest_rows
)

select
    written_modes.arm,
    written_modes.conversation_id,
    written_modes.voter,
    written_modes.source_file,
    written_modes.failed,
    list_distinct(list(nullif(coalesce(mode_names.mode, written_modes.written_as), 'unclassified'))) as modes,
    max(written_modes.given_in_run) as given_in_run,
    max(written_modes.given_at) as given_at,
    bool_or(written_modes.reviewer is not null) as is_signed,
    bool_or(written_modes.failed and written_modes.verdict is not distinct from 'pass') as mode_on_pass
from written_modes
left join {{ ref('int_mode_names') }} as mode_names on written_modes.written_as = mode_names.written_as
group by
    written_modes.arm,
    written_modes.conversation_id,
    written_modes.voter,
    written_modes.source_file,
    written_modes.failed
