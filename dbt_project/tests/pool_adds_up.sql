{{ config(meta={'dagster': {'ref': {'name': 'pool_counts'}}}) }}

-- The pool by intent is the pool by month.
with pools as (
    select
        month,
        sum(pool_size) as pool_size
    from {{ ref('pool_counts') }}
    group by month
)

select traffic.month
from {{ ref('traffic_counts') }} as traffic
left join pools on traffic.month = pools.month
where traffic.nominated != coalesce(pools.pool_size, 0)
