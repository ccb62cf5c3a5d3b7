{# Each surface once and in order, so that a conversation falls in the same cell whenever it is counted. #}
{% macro surface_set(surface) -%}
    {%- if var('engine') == 'spark' -%}
        array_join(array_sort(collect_set({{ surface }})), ';')
    {%- else -%}
        array_to_string(list_sort(list_distinct(list({{ surface }}))), ';')
    {%- endif -%}
{%- endmacro %}
