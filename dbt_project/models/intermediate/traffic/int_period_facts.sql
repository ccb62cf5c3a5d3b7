{%- set between %}
    between cast(getvariable('facts_from') as timestamp) and cast(getvariable('facts_to') as timestamp)
{%- endset %}
{%- set among %}
    select conversation_id from {{ ref('stg_conversations') }} where started_at {{ between }}
    union all
    select conversation_id from {{ ref('stg_messages') }} where sent_at {{ between }}
{%- endset %}
{{ conversation_facts(among=among) }}
