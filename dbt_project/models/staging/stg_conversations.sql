select
    conversation_id,
    started_at,
    intent
from {{ source('raw', 'conversations') }}
