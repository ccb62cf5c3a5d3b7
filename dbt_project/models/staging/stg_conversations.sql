select
    conversation_id,
    started_at,
    intent,
    segments
from {{ source('raw', 'conversations') }}
