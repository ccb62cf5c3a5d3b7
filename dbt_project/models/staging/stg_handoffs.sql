select
    conversation_id,
    source_file
from {{ source('raw', 'handoffs') }}
where handed_off
