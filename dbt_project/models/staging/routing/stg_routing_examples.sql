select distinct intent
from {{ source('raw', 'routing_examples') }}
