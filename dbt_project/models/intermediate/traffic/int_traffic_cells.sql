with counted as (
    {% if var('recount', false) %}
        -- Only conversations that a new or dropped file names can have changed: take them out, and count them again.
        select * from recount_before.traffic_cells
        {% for logs, sign in [('recount_before', -1), ('recount_after', 1)] %}
            union all
            select month, started_on, intent, surfaces, handoff_file, {{ sign }} as conversations
            from ({{ conversation_facts(logs=logs) }}) as facts
        {% endfor %}
    {% else %}
        select month, started_on, intent, surfaces, handoff_file, 1 as conversations
        from {{ ref('int_conversation_facts') }}
    {% endif %}
)

select
    month,
    started_on,
    intent,
    surfaces,
    handoff_file,
    cast(sum(conversations) as bigint) as conversations
from counted
group by month, started_on, intent, surfaces, handoff_file
having sum(conversations) != 0
