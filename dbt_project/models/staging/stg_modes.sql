select distinct
    mode,
    coalesce(kind, 'cost') as kind,
    description,
    coalesce(aliases, []) as aliases,
    regexp_replace(level, '^(\d+)\.0$', '\1') as level,  -- pandas saves 3 as 3.0 in a column with blanks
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
