with names as (
    select mode, written_as as judge, false as declared
    from {{ ref('int_mode_names') }}
    union
    select mode, mode as judge, false as declared
    from {{ ref('mode_months') }}
    where mode != 'unclassified'
    union
    select mode, judge, true as declared
    from {{ ref('stg_modes') }}
    where judge is not null
),

judges as (
    select * from names
    qualify declared = bool_or(declared) over (partition by mode)
)

select
    modes.month,
    modes.mode,
    judges.judge,
    surfaces.flagged,
    surfaces.judged
from {{ ref('mode_months') }} as modes
inner join judges on modes.mode = judges.mode
left join {{ ref('surface_counts') }} as surfaces
    on modes.month = surfaces.month and judges.judge = surfaces.surface and surfaces.surface != 'any'
where judges.declared or surfaces.surface is not null
