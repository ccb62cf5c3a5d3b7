with months as (
    select
        month,
        conversations,
        nominated,
        days_with_traffic,
        lag(conversations) over (order by month) as previous_conversations
    from {{ ref('traffic_counts') }}
),

reads as (
    select * from {{ ref('reads') }}
),

read_counts as (
    select
        month,
        count_if(drawn_for_audit) as audit_drawn,
        count_if(drawn_for_audit and audit_failed is null) as audit_unread,
        count_if(audit_failed is not null and not drawn_for_audit) as audit_reads_not_drawn,
        count_if(coding_failed is not null and surfaces is not null) as coded_reads
    from reads
    group by month
),

audit_draws as (
    select
        month,
        max(population) as population
    from {{ ref('stg_draws') }}
    where arm = 'audit'
    group by month
),

unread_intents as (
    select
        pool.month,
        sum(pool.pool_size) as pool_size
    from {{ ref('pool_counts') }} as pool
    anti join reads
        on
            pool.month = reads.month and pool.intent = reads.intent
            and reads.coding_failed is not null and reads.surfaces is not null
    group by pool.month
)

select
    months.month,
    months.conversations,
    months.previous_conversations,
    cast(coalesce(read_counts.audit_drawn, 0) as bigint) as audit_drawn,
    cast(coalesce(read_counts.audit_unread, 0) as bigint) as audit_unread,
    cast(coalesce(read_counts.audit_reads_not_drawn, 0) as bigint) as audit_reads_not_drawn,
    cast(coalesce(read_counts.coded_reads, 0) as bigint) as coded_reads,
    greatest(months.conversations / months.previous_conversations, months.previous_conversations / months.conversations)
        as traffic_change_factor,
    months.conversations / months.days_with_traffic as conversations_per_day,
    day(last_day(months.month)) - months.days_with_traffic as days_without_traffic,
    read_counts.audit_unread / nullif(read_counts.audit_drawn, 0) as unread_share_of_audit,
    1 - audit_draws.population / months.conversations as late_share_of_traffic,
    coalesce(unread_intents.pool_size / months.nominated, 0) as unread_share_of_pool
from months
left join read_counts on months.month = read_counts.month
left join audit_draws on months.month = audit_draws.month
left join unread_intents on months.month = unread_intents.month
