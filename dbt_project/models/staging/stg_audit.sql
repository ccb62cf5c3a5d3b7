select
    conversation_id,
    verdict,
    coalesce(modes, []) as modes,
    reviewer,
    labelled_at,
    part,
    source_file,
    source_row,
    source_modified_at,
    arrived_in_run,
    original_file,
    download_number
from {{ source('raw', 'audit') }}
