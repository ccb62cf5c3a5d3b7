select distinct
    intent,
    team,
    coalesce(at_risk, false) as at_risk
from {{ source('raw', 'routing_intents') }}
