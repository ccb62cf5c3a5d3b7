select
    conversation_id,
    surface,
    flagged
from {{ source('raw', 'flags') }}
