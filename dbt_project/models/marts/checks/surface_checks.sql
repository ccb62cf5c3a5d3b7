with months as (
    select
        month,
        lag(month) over (order by month) as previous_month
    from {{ ref('traffic_counts') }}
),

counts as (
    select * from {{ ref('surface_counts') }}
    where surface != 'any'
),

surface_months as (
    select distinct
        months.*,
        counts.surface
    from months
    inner join counts on counts.month in (months.month, months.previous_month)
)

select
    surface_months.month,
    surface_months.surface,
    surface_months.previous_month,
    coalesce(counts.flagged, 0) as flagged,
    coalesce(previous.flagged, 0) as previously_flagged
from surface_months
left join counts on surface_months.month = counts.month and surface_months.surface = counts.surface
left join counts as previous
    on surface_months.previous_month = previous.month and surface_months.surface = previous.surface
