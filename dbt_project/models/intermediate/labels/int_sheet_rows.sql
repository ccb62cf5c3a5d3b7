-- An accent can be stored in two ways, and the reviewer is the same.
with sheet_rows as (
    select 'audit' as arm, * replace (nfc_normalize(reviewer) as reviewer) from {{ ref('stg_audit') }}
    union all
    select 'coding' as arm, * replace (nfc_normalize(reviewer) as reviewer) from {{ ref('stg_coding') }}
),

-- The reading page only appends, so it takes a label back with a row whose part is `(withdrawn)`.
marked_rows as (
    select
        *,
        labelled_at <= max(labelled_at) filter (where part = '(withdrawn)')
            over (partition by arm, conversation_id, lower(reviewer), source_file) as is_withdrawn
    from sheet_rows
),

-- A copy of a withdrawn row, as in a backup of the page's file, goes with it.
standing_rows as (
    select
        *,
        -- A label that comes again, as in a second download, is as old as it was. A ruling that comes again is new.
        if(lower(reviewer) = 'ruling', arrived_in_run, min(arrived_in_run) over same_label) as given_in_run,
        min(coalesce(labelled_at, source_modified_at)) over same_label as given_at
    from marked_rows
    window same_label as (partition by arm, conversation_id, lower(reviewer), part, verdict, modes, labelled_at)
    qualify not coalesce(bool_or(is_withdrawn) over same_label, false)
),

-- Of audit.csv and audit (1).csv, the one that arrived later counts. If they came together, the higher number does.
newest_downloads as (
    select *
    from standing_rows
    qualify
        verdict is null
        or (arrived_in_run, download_number) = max((arrived_in_run, download_number)) filter (where verdict is not null)
            over (partition by arm, conversation_id, lower(reviewer), part, labelled_at, original_file)
),

-- Rows with no reviewer are one reader's as far as anyone can tell, so one that arrives later is a correction.
newest_unsigned as (
    select *
    from newest_downloads
    qualify
        verdict is null
        or reviewer is not null
        or arrived_in_run = max(arrived_in_run) filter (where verdict is not null and reviewer is null)
            over (partition by arm, conversation_id, part)
),

-- A tracing tool scores one mode or one turn at a time. A reviewer's newest word on each such part counts.
newest_parts as (
    select
        *,
        (coalesce(labelled_at, source_modified_at), arrived_in_run, source_file, source_row) as place
    from newest_unsigned
    where part is not null and verdict is not null
    qualify row_number() over (partition by arm, conversation_id, lower(reviewer), part order by place desc) = 1
)

select
    arm,
    conversation_id,
    reviewer,
    verdict,
    modes,
    labelled_at,
    given_in_run,
    given_at,
    source_modified_at,
    arrived_in_run,
    source_file,
    source_row
from newest_unsigned
where part is null
union all
select
    arm,
    conversation_id,
    max_by(reviewer, place) as reviewer,
    if(bool_or(verdict = 'fail'), 'fail', 'pass') as verdict,
    list_sort(list_distinct(flatten(list(modes)))) as modes,
    max(labelled_at) as labelled_at,
    max(given_in_run) as given_in_run,
    max(given_at) as given_at,
    max(source_modified_at) as source_modified_at,
    max(arrived_in_run) as arrived_in_run,
    max_by(source_file, place) as source_file,
    max_by(source_row, place) as source_row
from newest_parts
group by arm, conversation_id, lower(reviewer)
