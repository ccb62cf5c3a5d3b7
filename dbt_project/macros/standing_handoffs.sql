{#
    The tickets that say "handed off", less those of which any file has a newer version that does not, or that names
    another conversation. Two help desks can use one ticket id, so those versions must have the same `created_at` too.
    A row that a filter left out has no `handed_off`. It speaks only for its own ticket, and not at all if it is an event.
#}
{% macro standing_handoffs(rows) -%}
{#- pandas saves ticket 7 as `7.0` when its column has a blank. #}
{%- set kept = " where handed_off is not null" if var('handoff_rows_are', 'versions') == 'events' else "" %}
{%- set tickets = "(select *, regexp_replace(ticket_id, '[.]0$', '') as id from " ~ rows ~ kept ~ ")" -%}
select ticket.conversation_id, ticket.source_file
from {{ tickets }} as ticket
anti join (select * from {{ tickets }} where handed_off is not true) as correction
    on ticket.conversation_id = correction.conversation_id
    and coalesce(ticket.id = correction.id, ticket.created_at = correction.created_at, correction.handed_off is not null)
    and case
        when correction.updated_at != ticket.updated_at then correction.updated_at > ticket.updated_at
        else correction.arrived_in_run > ticket.arrived_in_run
    end
anti join {{ tickets }} as relinked
    on ticket.id = relinked.id and ticket.created_at = relinked.created_at
    and ticket.conversation_id != relinked.conversation_id and relinked.updated_at > ticket.updated_at
where ticket.handed_off
{%- endmacro %}
