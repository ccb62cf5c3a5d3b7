{# Landed times are UTC. Months and days follow the workspace's clocks. #}
{% macro local_time(utc_time) -%}
    {%- if var('time_zone') == 'UTC' -%}
        {{ utc_time }}
    {%- elif var('engine') == 'spark' -%}
        from_utc_timestamp({{ utc_time }}, '{{ var("time_zone") }}')
    {%- else -%}
        timezone('{{ var("time_zone") }}', timezone('UTC', {{ utc_time }}))
    {%- endif -%}
{%- endmacro %}
