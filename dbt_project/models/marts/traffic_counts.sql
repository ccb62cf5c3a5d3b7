with cells as (
    select * from {{ ref('int_traffic_cells') }}
),

months as (
    select
        month,
        sum(conversations) as traffic,
        coalesce(sum(conversations) filter (where surfaces is not null), 0) as nominated,
        sum(conversations) filter (where handoff_file is not null) as handoffs,
        count(distinct started_on) as days_with_traffic,
        list_distinct(list(dayofweek(started_on))) as weekdays,
        max(started_on) - min(started_on) + 1 as days_spanned,
        day(last_day(month)) as calendar_days
    from cells
    group by month
),

calendar as (
    select
        months.month,
        -- A weekday that had no traffic in a fortnight is one on which the assistant is not used.
        count_if(
            months.days_spanned < 14
            or list_contains(months.weekdays, dayofweek(months.month + cast(days.number as int)))
        ) as open_days
    from months
    inner join range(31) as days (number) on months.calendar_days > days.number
    group by months.month
),

-- With under ten conversations a day, an empty day is chance. Then only a span too short for chance shows a gap.
coverage as (
    select
        months.month,
        months.traffic >= 10 * months.days_with_traffic as is_busy,
        if(is_busy, calendar.open_days, months.calendar_days) as days,
        case
            when is_busy then months.days_with_traffic
            when months.traffic * pow(months.days_spanned / months.calendar_days, months.traffic - 1) < 0.001
                then months.days_spanned
            else months.calendar_days
        end as days_covered
    from months
    inner join calendar on months.month = calendar.month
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
    cast(coverage.days as bigint) as days,
    cast(coverage.days_covered as bigint) as days_covered,
    1 - coalesce(months.handoffs / offered.handoffs, 0) as unmatched_share_of_handoffs
from months
inner join coverage on months.month = coverage.month
left join offered on months.month = offered.month
