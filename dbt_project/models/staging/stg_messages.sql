select
    conversation_id,
    sent_at,
    intent,
    segments,
    surface
from {{ source('raw', 'messages') }}
