select
    month,
    segment,
    value,
    cast(sum(conversations) as bigint) as conversations
from {{ ref('int_segment_cells') }}
where surface is null
group by month, segment, value
