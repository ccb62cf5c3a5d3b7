{#
    One row per conversation, in SQL that both DuckDB and Spark run.
    `among` is a query of ids. It narrows the logs before they are grouped, which a filter on the result would not.
    `sign` reads one side of the recount in place of the staging models.
#}
{% macro conversation_facts(among=none, sign=none) %}
{%- set narrowed = 'where conversation_id in (' ~ among ~ ')' if among else '' %}
{%- set log %}
    select conversation_id, started_at, intent from {{ log_rows('conversations', sign) }} {{ narrowed }}
{%- endset %}
with
{%- if not among %}
-- Most ids are logged once. Finding the others by hash takes a fraction of the memory of grouping every id.
repeated as (
    select id_hash
    from (
        select {{ id_hash() }} as id_hash, 1 as lines from {{ log_rows('conversations', sign) }}
        union all
        select {{ id_hash() }} as id_hash, 2 as lines from {{ log_rows('messages', sign) }}
    ) as hashed
    group by id_hash
    having sum(lines) > 1
),
{%- endif %}

several_lines as (
    {{ log }}
    {%- if not among %} semi join repeated on {{ id_hash() }} = repeated.id_hash {%- endif %}
    union all
    select conversation_id, sent_at as started_at, intent from {{ log_rows('messages', sign) }} {{ narrowed }}
),

conversations as (
    select
        conversation_id,
        min(started_at) as started_at,
        min_by(intent, (started_at, intent)) filter (where intent is not null) as intent
    from several_lines
    group by conversation_id
    {%- if not among %}
    union all
    {{ log }} anti join repeated on {{ id_hash() }} = repeated.id_hash
    {%- endif %}
),

flagged as (
    select conversation_id, surface from {{ log_rows('flags', sign) }}
    where flagged
    union all
    select conversation_id, surface from {{ log_rows('messages', sign) }}
    where surface is not null and {{ var('built_in_surfaces', true) }}
),

surfaces as (
    select conversation_id, {{ surface_set('surface') }} as surfaces
    from flagged
    {{ narrowed }}
    group by conversation_id
),

handoffs as (
    select conversation_id, min(source_file) as handoff_file
    from ({{ standing_handoffs(log_rows('handoffs', sign)) }}) as standing
    {{ narrowed }}
    group by conversation_id
)

select
    conversations.conversation_id,
    cast({{ local_time('conversations.started_at') }} as date) as started_on,
    cast(date_trunc('month', started_on) as date) as month,
    coalesce(conversations.intent, '(none)') as intent,
    surfaces.surfaces,
    handoffs.handoff_file
from conversations
left join surfaces on conversations.conversation_id = surfaces.conversation_id
left join handoffs on conversations.conversation_id = handoffs.conversation_id
{% endmacro %}


{% macro log_rows(name, sign) -%}
    {{ '(select * from ' ~ source('recount', name) ~ ' where sign = ' ~ sign ~ ')' if sign else ref('stg_' ~ name) }}
{%- endmacro %}


{% macro id_hash() -%}
    {{ 'xxhash64' if var('engine') == 'spark' else 'hash' }}(conversation_id)
{%- endmacro %}
