select
    conversation_id,
    created_at,
    handed_off,
    ticket_id,
    updated_at,
    source_file,
    arrived_in_run
from {{ source('raw', 'handoffs') }}
