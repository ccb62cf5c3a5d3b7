select
    month,
    intent,
    cast(sum(conversations) as bigint) as pool_size
from {{ ref('int_traffic_cells') }}
where surfaces is not null
group by month, intent
