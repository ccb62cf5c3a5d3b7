select
    conversation_id,
    verdict,
    coalesce(modes, []) as modes,
    reviewer,
    labelled_at,
    source_file,
    source_row,
    source_modified_at
from {{ source('raw', 'audit') }}
