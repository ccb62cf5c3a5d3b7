select
    arm,
    conversation_id
from {{ source('raw', 'draws') }}
