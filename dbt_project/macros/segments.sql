{#
    A row's segments are one text, with a line `name=value` for each segment that its file recorded. A blank is `name=`.
    This is the value, or null if it was not recorded. `name` is SQL.
#}
{% macro stored_segment(segments, name) -%}
    {%- set start = "concat(chr(10), " ~ name ~ ", '=')" -%}
    if(contains({{ segments }}, {{ start }}), split_part(split_part({{ segments }}, {{ start }}, 2), chr(10), 1), null)
{%- endmacro %}


{% macro segment_value(segments, name) -%}
    coalesce(nullif(coalesce({{ stored_segment(segments, name) }}, '(not recorded)'), ''), '(none)')
{%- endmacro %}


{# An aggregate over a conversation's rows, in which each segment takes its first value that is not blank. #}
{% macro first_segments() -%}
    {%- if var('segments', []) -%}
    if(
        min(segments) = max(segments),
        min(segments),
        concat(
            {%- for name in var('segments', []) %}
            {%- set value = stored_segment('segments', "'" ~ name ~ "'") %}
            coalesce(
                chr(10) || '{{ name }}='
                || min_by({{ value }}, ({{ value }} = '', started_at, {{ value }})) filter (where {{ value }} is not null),
                ''
            ){{ ',' if not loop.last }}
            {%- endfor %}
        )
    )
    {%- else -%}
    ''
    {%- endif -%}
{%- endmacro %}


{% macro week_of(day) -%}
    cast(date_trunc('week', {{ day }}) as date)
{%- endmacro %}


{# `rows` has `week`, `intent` and `segments`. Each row comes once for each segment, with its `segment` and `value`. #}
{% macro by_segment(rows) -%}
    select
        whole.*,
        names.segment,
        case names.segment
            when 'week' then cast(whole.week as string)
            when 'intent' then whole.intent
            else {{ segment_value('whole.segments', 'names.segment') }}
        end as value
    from {{ rows }} as whole
    cross join ({{ segment_names() }}) as names
{%- endmacro %}


{% macro segment_names() -%}
    select 'week' as segment union all select 'intent'
    {%- for name in var('segments', []) %} union all select '{{ name }}'{% endfor %}
{%- endmacro %}
