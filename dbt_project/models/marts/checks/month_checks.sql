with months as (
    select
        month,
        conversations,
        days,
        days_covered,
        lag(conversations) over (order by month) as previous_conversations
    from {{ ref('traffic_counts') }}
),

read_counts as (
    select
        month,
        count_if(drawn_for_audit) as audit_drawn,
        count_if(drawn_for_audit and audit_failed is null) as audit_unread
    from {{ ref('reads') }}
    group by month
)

select
    months.month,
    months.conversations,
    months.previous_conversations,
    months.days,
    cast(coalesce(read_counts.audit_drawn, 0) as bigint) as audit_drawn,
    cast(coalesce(read_counts.audit_unread, 0) as bigint) as audit_unread,
    greatest(months.conversations / months.previous_conversations, months.previous_conversations / months.conversations)
        as traffic_change_factor,
    months.days - months.days_covered as days_without_traffic,
    read_counts.audit_unread / nullif(read_counts.audit_drawn, 0) as unread_share_of_audit
from months
left join read_counts on months.month = read_counts.month
