select
    arm,
    month,
    population,
    conversation_id
from {{ source('raw', 'draws') }}
