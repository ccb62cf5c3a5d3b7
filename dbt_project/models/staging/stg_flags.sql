select
    conversation_id,
    surface,
    flagged,
    score
from {{ source('raw', 'flags') }}
where flagged is not null
