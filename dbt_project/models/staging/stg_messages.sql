select
    conversation_id,
    sent_at,
    intent,
    surface
from {{ source('raw', 'messages') }}
