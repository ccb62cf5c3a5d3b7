with combinations as (
    select distinct segments from {{ ref('int_traffic_cells') }}
)

select
    combinations.segments,
    names.segment,
    {{ segment_value('combinations.segments', 'names.segment') }} as value
from combinations
cross join ({{ segment_names() }}) as names
where names.segment not in ('week', 'intent')
