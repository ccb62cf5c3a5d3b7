select
    conversation_id,
    surface
from {{ source('raw', 'flags') }}
where flagged
