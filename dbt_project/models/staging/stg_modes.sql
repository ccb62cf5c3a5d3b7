select distinct
    mode,
    coalesce(kind, 'cost') as kind,
    description,
    coalesce(aliases, []) as aliases,
    level,
    max_rate,
    signed_by,
    signed_on,
    tracked_from,
    tracked_until,
    parent,
    judge,
    fix_cost,
    expected_reduction,
    fixed_on
from {{ source('raw', 'modes') }}
