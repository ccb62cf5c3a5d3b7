{# The tickets that say "handed off", less those of which any file has a newer version that does not. #}
{% macro standing_handoffs(tickets) -%}
select ticket.conversation_id, ticket.source_file
from {{ tickets }} as ticket
anti join (select * from {{ tickets }} where not handed_off) as correction
    on ticket.conversation_id = correction.conversation_id
    and coalesce(ticket.ticket_id = correction.ticket_id, ticket.created_at = correction.created_at, true)
    and case
        when correction.updated_at != ticket.updated_at then correction.updated_at > ticket.updated_at
        else correction.arrived_in_run > ticket.arrived_in_run
    end
where ticket.handed_off
{%- endmacro %}
