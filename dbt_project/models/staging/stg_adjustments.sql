select
    mode,
    amount
from {{ source('raw', 'adjustments') }}
