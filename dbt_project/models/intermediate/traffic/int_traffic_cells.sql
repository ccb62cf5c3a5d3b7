-- Only conversations that a new or dropped file names can have changed: take them out, and count them again.
with counted as (
    select month, started_on, intent, segments, surfaces, handoff_file, conversations
    from {{ source('recount', 'traffic_cells') }}
    {% for sign in [-1, 1] %}
        union all
        select month, started_on, intent, segments, surfaces, handoff_file, {{ sign }} as conversations
        from ({{ conversation_facts(sign=sign) }}) as facts
    {% endfor %}
)

select
    month,
    started_on,
    intent,
    segments,
    surfaces,
    handoff_file,
    cast(sum(conversations) as bigint) as conversations
from counted
group by month, started_on, intent, segments, surfaces, handoff_file
having sum(conversations) != 0
