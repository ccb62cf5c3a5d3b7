with by_surface as (
    select
        month,
        conversations,
        surfaces,
        unnest(list_distinct(list_append(string_split(surfaces, ';'), 'any'))) as surface
    from (
        select month, surfaces, sum(conversations) as conversations
        from {{ ref('int_traffic_cells') }}
        where surfaces is not null
        group by month, surfaces
    )
),

fired as (
    select
        month,
        surface,
        sum(conversations) as flagged,
        sum(if(surfaces = surface, conversations, 0)) as flagged_alone
    from by_surface
    group by month, surface
),

cleared as (
    select
        month,
        surface,
        sum(conversations) as conversations
    from {{ ref('int_cleared_cells') }}
    where segment = 'intent'
    group by month, surface
)

select
    coalesce(fired.month, cleared.month) as month,
    coalesce(fired.surface, cleared.surface) as surface,
    cast(coalesce(fired.flagged, 0) as bigint) as flagged,
    cast(coalesce(fired.flagged_alone, 0) as bigint) as flagged_alone,
    cast(cleared.conversations + coalesce(fired.flagged, 0) as bigint) as judged
from fired
full join cleared on fired.month = cleared.month and fired.surface = cleared.surface
