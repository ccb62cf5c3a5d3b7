{#
    One row per conversation, in SQL that both DuckDB and Spark run.
    `among` is a query of ids. It narrows the logs before they are grouped, which a filter on the result would not.
    `sign` reads one side of the recount in place of the staging models.
#}
{% macro conversation_facts(among=none, sign=none) %}
{%- set is_among = 'conversation_id in (' ~ among ~ ')' if among else 'true' %}
with {{ conversations(sign, is_among, is_few=among) }},

fired as (
    select conversation_id, surface from ({{ verdicts(sign) }}) as verdicts where flagged and {{ is_among }}
),

-- DuckDB cannot spill the lists that it gathers, so only conversations with several flags get one.
fired_again as (
    select {{ id_hash() }} as id_hash from fired group by 1 having count(*) > 1
),

surfaces as (
    select conversation_id, {{ surface_set('surface') }} as surfaces
    from fired semi join fired_again on {{ id_hash() }} = fired_again.id_hash
    group by conversation_id
    union all
    select conversation_id, surface as surfaces
    from fired anti join fired_again on {{ id_hash() }} = fired_again.id_hash
),

handoffs as (
    select conversation_id, min(source_file) as handoff_file
    from ({{ standing_handoffs(log_rows('handoffs', sign)) }}) as standing
    where {{ is_among }}
    group by conversation_id
),

-- These two are small, and joining them first spares the conversations a second lookup.
-- The filter drops no row. Without it DuckDB takes many judges' flags to outnumber the conversations, and hashes those.
marked as (
    select conversation_id, surfaces, handoff_file from surfaces full join handoffs using (conversation_id)
    where coalesce(surfaces, handoff_file) is not null
)

select
    conversations.conversation_id,
    conversations.started_on,
    conversations.month,
    conversations.intent,
    conversations.segments,
    marked.surfaces,
    marked.handoff_file
from conversations
left join marked on conversations.conversation_id = marked.conversation_id
{% endmacro %}


{# Named queries that end in `conversations`: each one's day, month, intent and segments. #}
{% macro conversations(sign, only_if, is_few=false) %}
{%- set log %}
    select conversation_id, started_at, intent, segments from {{ log_rows('conversations', sign) }}
{%- endset %}
{%- if not is_few %}
-- Most ids are logged once. Finding the others by hash takes a fraction of the memory of grouping every id.
repeated as (
    select id_hash
    from (
        select {{ id_hash() }} as id_hash, 1 as lines from {{ log_rows('conversations', sign) }} where {{ only_if }}
        union all
        select {{ id_hash() }} as id_hash, 2 as lines from {{ log_rows('messages', sign) }} where {{ only_if }}
    ) as hashed
    group by id_hash
    having sum(lines) > 1
),
{%- endif %}

several_lines as (
    {{ log }} {%- if not is_few %} semi join repeated on {{ id_hash() }} = repeated.id_hash {%- endif %}
    where {{ only_if }}
    union all
    select conversation_id, sent_at as started_at, intent, segments from {{ log_rows('messages', sign) }}
    where {{ only_if }}
),

one_line as (
    select
        conversation_id,
        min(started_at) as started_at,
        min_by(intent, (started_at, intent)) filter (where intent is not null) as intent,
        {{ first_segments() }} as segments
    from several_lines
    group by conversation_id
    {%- if not is_few %}
    union all
    {{ log }} anti join repeated on {{ id_hash() }} = repeated.id_hash
    where {{ only_if }}
    {%- endif %}
),

conversations as (
    select
        conversation_id,
        cast({{ local_time('started_at') }} as date) as started_on,
        cast(date_trunc('month', started_on) as date) as month,
        coalesce(intent, '(none)') as intent,
        {{ "coalesce(segments, '')" if var('segments', []) else "''" }} as segments
    from one_line
)
{% endmacro %}


{# Each time that a surface judged a conversation. A built-in surface has only its true rows. #}
{% macro verdicts(sign) -%}
    select conversation_id, surface, flagged, score from {{ log_rows('flags', sign) }}
    where flagged is not null
    union all
    select conversation_id, surface, true as flagged, cast(null as double) as score from {{ log_rows('messages', sign) }}
    where surface is not null and {{ var('built_in_surfaces', true) }}
{%- endmacro %}


{% macro log_rows(name, sign) -%}
    {{ '(select * from ' ~ source('recount', name) ~ ' where sign = ' ~ sign ~ ')' if sign else ref('stg_' ~ name) }}
{%- endmacro %}


{% macro id_hash() -%}
    {{ 'xxhash64' if var('engine') == 'spark' else 'hash' }}(conversation_id)
{%- endmacro %}
