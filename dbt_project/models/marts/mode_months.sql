with months as (
    select month from {{ ref('traffic_counts') }}
),

mode_names as (
    select * from {{ ref('int_mode_names') }}
),

costs as (
    select
        costs.* exclude (mode),
        coalesce(mode_names.mode, costs.mode) as mode,
        mode_names.mode != costs.mode as under_alias
    from {{ ref('stg_costs') }} as costs
    left join mode_names on costs.mode = mode_names.written_as
),

losses as (
    select
        adjustments.amount,
        coalesce(mode_names.mode, adjustments.mode) as mode
    from {{ ref('stg_adjustments') }} as adjustments
    left join mode_names on adjustments.mode = mode_names.written_as
),

loss_summaries as (
    select
        mode,
        avg(amount) as mean_amount,
        count(*) as losses,
        var_pop(amount) as loss_variance,
        median(amount) as median_loss,
        max(amount) as largest_loss,
        list_sum(list(amount order by amount desc)[1:ceil(count(*) / 10)::bigint]) > sum(amount) / 2 as heavy_tail
    from losses
    group by mode
),

sightings as (
    select
        facts.month,
        unnest(labels.modes) as mode
    from {{ ref('int_labels') }} as labels
    inner join {{ ref('int_read_facts') }} as facts on labels.conversation_id = facts.conversation_id
),

-- Nobody looked for an undeclared mode before it was first seen.
known_from as (
    select mode, date '0001-01-01' as month from mode_names
    union all
    select mode, date '0001-01-01' as month from costs
    union all
    select mode, date '0001-01-01' as month from loss_summaries
    union all
    select 'unclassified' as mode, date '0001-01-01' as month
    union all
    select mode, month from sightings
),

first_known as (
    select mode, min(month) as month
    from known_from
    group by mode
),

tracked as (
    select
        months.month,
        first_known.mode
    from first_known
    inner join months on first_known.month <= months.month
)

select
    tracked.month,
    tracked.mode,
    modes.description,
    modes.level,
    modes.max_rate,
    modes.signed_by,
    modes.signed_on,
    modes.fix_cost,
    modes.expected_reduction,
    modes.fixed_on,
    modes.tracked_from,
    costs.per_handoff,
    costs.per_handoff_low,
    costs.per_handoff_high,
    loss_summaries.heavy_tail,
    loss_summaries.loss_variance,
    loss_summaries.median_loss,
    loss_summaries.largest_loss,
    if(costs.per_occurrence is null, loss_summaries.losses, null) as losses,
    coalesce(parents.mode, modes.parent) as parent,
    modes.mode is not null as declared,
    coalesce(modes.kind, 'cost') as kind,
    coalesce(costs.per_occurrence, loss_summaries.mean_amount) as per_occurrence,
    coalesce(costs.per_occurrence_low, loss_summaries.mean_amount) as per_occurrence_low,
    coalesce(costs.per_occurrence_high, loss_summaries.mean_amount) as per_occurrence_high,
    case
        when costs.per_occurrence is null and costs.per_handoff is null and loss_summaries.losses > 0
            then coalesce(costs.cost_source, 'mean of ' || loss_summaries.losses || ' adjustments')
        else costs.cost_source
    end as cost_source
from tracked
left join {{ ref('stg_modes') }} as modes on tracked.mode = modes.mode
left join mode_names as parents on modes.parent = parents.written_as
left join loss_summaries on tracked.mode = loss_summaries.mode
left join costs on tracked.mode = costs.mode and tracked.month >= costs.valid_from
where
    (modes.tracked_from is null or tracked.month >= date_trunc('month', modes.tracked_from))
    and (modes.tracked_until is null or tracked.month <= modes.tracked_until)
qualify
    row_number() over (
        partition by tracked.month, tracked.mode
        order by costs.valid_from desc, costs.under_alias asc, costs.per_occurrence desc
    ) = 1
