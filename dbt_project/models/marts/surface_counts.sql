with by_surface as (
    select
        month,
        conversations,
        surfaces,
        unnest(list_distinct(list_append(string_split(surfaces, ';'), 'any'))) as surface
    from {{ ref('int_traffic_cells') }}
    where surfaces is not null
)

select
    month,
    surface,
    cast(sum(conversations) as bigint) as flagged,
    cast(sum(if(surfaces = surface, conversations, 0)) as bigint) as flagged_alone
from by_surface
group by month, surface
