select
    mode,
    per_occurrence,
    coalesce(per_occurrence_low, per_occurrence) as per_occurrence_low,
    coalesce(per_occurrence_high, per_occurrence) as per_occurrence_high,
    per_handoff,
    coalesce(per_handoff_low, per_handoff) as per_handoff_low,
    coalesce(per_handoff_high, per_handoff) as per_handoff_high,
    source as cost_source,
    coalesce(valid_from, date '0001-01-01') as valid_from
from {{ source('raw', 'costs') }}
