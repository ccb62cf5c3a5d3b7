with counts as materialized (
    select * from {{ ref('int_segment_counts') }}
    where value != '(not recorded)'
),

weeks as (
    select
        *,
        sum(judged) over eight_weeks_before as other_judged,
        sum(flagged) over eight_weeks_before as other_flagged
    from counts
    where segment = 'week'
    window eight_weeks_before as (
        partition by intent, surface order by try_cast(value as date)
        range between interval 8 week preceding and interval 1 week preceding
    )
),

intents as (
    select
        *,
        sum(judged) over two_months_before as other_judged,
        sum(flagged) over two_months_before as other_flagged
    from counts
    where segment = 'intent'
    window two_months_before as (
        partition by intent, surface order by month
        range between interval 2 month preceding and interval 1 month preceding
    )
),

totals as (
    select month, segment, intent, surface, sum(judged) as judged, sum(flagged) as flagged
    from counts
    where segment not in ('week', 'intent')
    group by all
),

-- A new release may be all of its month's traffic, so a new value is also compared with the month before.
declared as (
    select
        counts.*,
        totals.judged - counts.judged + coalesce(earlier.judged, 0) as other_judged,
        totals.flagged - counts.flagged + coalesce(earlier.flagged, 0) as other_flagged
    from counts
    inner join totals
        on
            counts.month = totals.month and counts.segment = totals.segment
            and counts.intent = totals.intent and counts.surface = totals.surface
    left join {{ ref('segment_traffic') }} as known
        on
            counts.month - interval 1 month = known.month
            and counts.segment = known.segment and counts.value = known.value
    left join totals as earlier
        on
            if(known.value is null, counts.month - interval 1 month, null) = earlier.month
            and counts.segment = earlier.segment and counts.intent = earlier.intent and counts.surface = earlier.surface
),

-- Each intent is a two-by-two table. One with no baseline has nothing to say.
tables as (
    select
        *,
        cast(judged + other_judged as double) as both_judged,
        cast(flagged + other_flagged as double) / (judged + other_judged) as pooled_rate
    from (
        select * from weeks
        union all
        select * from intents
        union all
        select * from declared
    ) as compared
    where other_judged > 0
)

-- The sums are of whole millionths, so that they come out the same in any order.
select
    month,
    segment,
    value,
    surface,
    cast(sum(judged) as bigint) as judged,
    cast(sum(flagged) as bigint) as flagged,
    cast(sum(other_flagged) / sum(other_judged) as double) as baseline_flag_rate,
    sum(cast(judged * pooled_rate * 1e6 as bigint)) / 1e6 as expected,
    sum(cast(judged * pooled_rate * (1 - pooled_rate) * other_judged / (both_judged - 1) * 1e6 as bigint))
    / 1e6 as variance,
    sum(cast(flagged / both_judged * other_judged * 1e6 as bigint)) / 1e6 as for_segment,
    sum(cast(other_flagged / both_judged * judged * 1e6 as bigint)) / 1e6 as for_baseline
from tables
group by month, segment, value, surface
