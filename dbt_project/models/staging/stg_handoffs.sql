select
    conversation_id,
    source_file
from {{ source('raw', 'handoffs') }}
