select distinct
    intent,
    text
from {{ source('raw', 'routing_examples') }}
