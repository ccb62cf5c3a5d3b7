with months as (
    select
        month,
        nominated,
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
),

coded as (
    select * from {{ ref('reads') }}
    where coding_failed is not null and surfaces is not null
),

coded_counts as (
    select
        surface_months.month,
        surface_months.surface,
        count(coded.month) as coded_reads,
        count(*) filter (where coded.surfaces = surface_months.surface) as coded_reads_alone,
        avg(cast(not coded.coding_failed as int)) as pass_share_of_coded_reads
    from surface_months
    left join coded on surface_months.month = coded.month
    group by surface_months.month, surface_months.surface
)

select
    surface_months.month,
    surface_months.surface,
    surface_months.previous_month,
    coded_counts.coded_reads,
    coded_counts.coded_reads_alone,
    coded_counts.pass_share_of_coded_reads,
    coalesce(counts.flagged, 0) as flagged,
    coalesce(previous.flagged, 0) as previously_flagged,
    coalesce(counts.flagged_alone / surface_months.nominated, 0) as alone_share_of_pool,
    pow(1 - alone_share_of_pool, coded_counts.coded_reads) as chance_of_no_coded_read
from surface_months
inner join coded_counts on surface_months.month = coded_counts.month and surface_months.surface = coded_counts.surface
left join counts on surface_months.month = counts.month and surface_months.surface = counts.surface
left join counts as previous
    on surface_months.previous_month = previous.month and surface_months.surface = previous.surface
