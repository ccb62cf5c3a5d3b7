with combinations as (
    select distinct segments from {{ ref('int_traffic_cells') }}
),

names as ({{ segment_names() }})

select
    combinations.segments,
    names.segment,
    {{ segment_value('combinations.segments', 'names.segment') }} as value
from combinations
cross join names
where names.segment not in ('week', 'intent')
