{#
    One row per conversation, in SQL that both DuckDB and Spark run.
    `among` is a query of ids. It narrows the logs before they are grouped, which a filter on the result would not.
#}
{% macro conversation_facts(among=none) %}
{%- set narrowed = 'where conversation_id in (' ~ among ~ ')' if among else '' %}
with logged as (
    select conversation_id, started_at, intent from {{ ref('stg_conversations') }}
    union all
    select conversation_id, sent_at as started_at, intent from {{ ref('stg_messages') }}
),

conversations as (
    select
        conversation_id,
        {{ local_time('min(started_at)') }} as started_at,
        min_by(intent, (started_at, intent)) filter (where intent is not null) as intent
    from logged
    {{ narrowed }}
    group by conversation_id
),

flagged as (
    select conversation_id, surface from {{ ref('stg_flags') }}
    union all
    select conversation_id, surface from {{ ref('stg_messages') }} where surface is not null
),

surfaces as (
    select conversation_id, string_agg(surface, ';') as surfaces
    from (select distinct conversation_id, surface from flagged {{ narrowed }}) as each_once
    group by conversation_id
),

handoffs as (
    select conversation_id, min(source_file) as handoff_file
    from {{ ref('stg_handoffs') }}
    {{ narrowed }}
    group by conversation_id
)

select
    conversations.conversation_id,
    cast(date_trunc('month', conversations.started_at) as date) as month,
    cast(day(conversations.started_at) as int) as day_of_month,
    coalesce(conversations.intent, '(none)') as intent,
    surfaces.surfaces,
    handoffs.handoff_file
from conversations
left join surfaces on conversations.conversation_id = surfaces.conversation_id
left join handoffs on conversations.conversation_id = handoffs.conversation_id
{% endmacro %}
