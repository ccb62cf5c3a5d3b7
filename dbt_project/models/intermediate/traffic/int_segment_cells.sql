with cells as (
    select
        month,
        {{ week_of('started_on') }} as week,
        intent,
        segments,
        surfaces,
        sum(conversations) as conversations
    from {{ ref('int_traffic_cells') }}
    group by all
),

by_surface as (
    select
        month,
        week,
        intent,
        segments,
        surface,
        sum(conversations) as conversations
    from (
        select *, unnest(list_append(string_split(surfaces, ';'), null)) as surface from cells
    ) as exploded
    group by all
)

select
    month,
    segment,
    value,
    intent,
    surface,
    cast(sum(conversations) as bigint) as conversations
from ({{ by_segment('by_surface') }})
group by all
