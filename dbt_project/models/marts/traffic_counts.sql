with cells as (
    select * from {{ ref('int_traffic_cells') }}
),

months as (
    select
        month,
        sum(conversations) as traffic,
        coalesce(sum(conversations) filter (where surfaces is not null), 0) as nominated,
        sum(conversations) filter (where handoff_file is not null) as handoffs,
        coalesce(sum(conversations) filter (where handoff_file is not null and surfaces is not null), 0)
            as nominated_handoffs,
        count(distinct started_on) as days_with_traffic
    from cells
    group by month
),

matched as (
    select
        month,
        handoff_file,
        sum(conversations) as in_month,
        sum(sum(conversations)) over (partition by handoff_file) as in_any_month
    from cells
    where handoff_file is not null
    group by month, handoff_file
),

-- An unmatched handoff has no month, so it is spread like the matched ones of its file.
offered as (
    select
        matched.month,
        sum(matched.in_month * files.handoffs / matched.in_any_month) as handoffs
    from matched
    inner join {{ ref('int_handoff_files') }} as files on matched.handoff_file = files.handoff_file
    group by matched.month
)

select
    months.month,
    cast(months.traffic as bigint) as conversations,
    cast(months.nominated as bigint) as nominated,
    cast(months.handoffs as bigint) as handoffs,
    cast(months.nominated_handoffs as bigint) as nominated_handoffs,
    cast(months.days_with_traffic as bigint) as days_with_traffic,
    1 - coalesce(months.handoffs / offered.handoffs, 0) as unmatched_share_of_handoffs
from months
left join offered on months.month = offered.month
