with counted as (
    select month, segment, value, intent, surface, conversations
    from {{ source('recount', 'cleared_cells') }}
    {% for sign in [-1, 1] %}
        union all
        select month, segment, value, intent, surface, {{ sign }} * conversations as conversations
        from ({{ cleared_counts(sign) }}) as cleared
    {% endfor %}
)

select
    month,
    segment,
    value,
    intent,
    surface,
    cast(sum(conversations) as bigint) as conversations
from counted
group by month, segment, value, intent, surface
having sum(conversations) != 0
