with cells as (
    select * from {{ ref('int_segment_cells') }}
),

cleared as (
    select * from {{ ref('int_cleared_cells') }}
),

-- A surface that cleared nothing in a month is a plain list, which has seen every conversation.
lists as (
    select distinct cells.month, cells.surface
    from cells
    anti join cleared on cells.month = cleared.month and cells.surface = cleared.surface
    where cells.surface is not null
),

parts as (
    select
        cells.month, cells.segment, cells.value, cells.intent, cells.surface,
        if(lists.surface is null, cells.conversations, 0) as judged,
        cells.conversations as flagged
    from cells
    left join lists on cells.month = lists.month and cells.surface = lists.surface
    where cells.surface is not null
    union all
    select
        month, segment, value, intent, surface,
        conversations as judged,
        0 as flagged
    from cleared
    union all
    select
        cells.month, cells.segment, cells.value, cells.intent, lists.surface,
        cells.conversations as judged,
        0 as flagged
    from cells
    inner join lists on cells.month = lists.month
    where cells.surface is null
)

select
    month,
    segment,
    value,
    intent,
    surface,
    cast(sum(judged) as bigint) as judged,
    cast(sum(flagged) as bigint) as flagged
from parts
group by all
